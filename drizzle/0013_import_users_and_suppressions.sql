ALTER TABLE "postproof"."suppressions" ALTER COLUMN "attempt_id" DROP NOT NULL;--> statement-breakpoint
ALTER TABLE "postproof"."users" ADD COLUMN "imported_at" timestamp with time zone;