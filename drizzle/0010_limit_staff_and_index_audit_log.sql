ALTER TABLE "postproof"."audit_log" ADD COLUMN "apps" text[];--> statement-breakpoint
ALTER TABLE "postproof"."staff" ADD COLUMN "apps" text[];--> statement-breakpoint
ALTER TABLE "postproof"."staff" ADD COLUMN "resets" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "postproof"."staff_sessions" ADD COLUMN "single_sign_on" boolean DEFAULT false NOT NULL;--> statement-breakpoint
CREATE INDEX "audit_log_by_actor" ON "postproof"."audit_log" USING btree ("actor","id");--> statement-breakpoint
CREATE INDEX "audit_log_by_target" ON "postproof"."audit_log" USING btree ("target","id");--> statement-breakpoint
CREATE INDEX "audit_log_by_time" ON "postproof"."audit_log" USING btree ("at");--> statement-breakpoint
CREATE INDEX "audit_log_by_apps" ON "postproof"."audit_log" USING gin ("apps");