CREATE TABLE "postproof"."workers" (
	"id" uuid PRIMARY KEY NOT NULL,
	"host" text NOT NULL,
	"connections" integer NOT NULL,
	"started_at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
	"seen_at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
--> statement-breakpoint
CREATE INDEX "attempts_by_status" ON "postproof"."verification_attempts" USING btree ("status" collate "C","created_at");--> statement-breakpoint
CREATE INDEX "attempts_by_provider_message" ON "postproof"."verification_attempts" USING btree ("provider_message_id") WHERE "postproof"."verification_attempts"."provider_message_id" is not null;--> statement-breakpoint
CREATE INDEX "verifications_by_domain" ON "postproof"."verifications" USING btree ("domain","created_at");