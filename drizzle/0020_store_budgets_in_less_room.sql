CREATE TYPE "postproof"."budget_kind" AS ENUM('bulk_mail', 'code_per_address', 'confirm_per_ip', 'mail_per_address_with_key', 'mail_per_address_without_key', 'mail_per_inbox_with_key', 'mail_per_inbox_without_key', 'public_mail', 'request_per_ip', 'resend', 'sign_in', 'sign_in_total');--> statement-breakpoint
ALTER TABLE "postproof"."verification_attempts" DROP CONSTRAINT "attempts_one_per_idempotency_key";--> statement-breakpoint
CREATE TYPE "postproof"."budget_window" AS ("resets_at" timestamp with time zone, "kind" "postproof"."budget_kind", "seconds" integer, "used" integer);--> statement-breakpoint
-- The table itself stays, and with it its grants.
CREATE TABLE "postproof"."former_budgets" AS SELECT * FROM "postproof"."budgets" WHERE "used" > 0;--> statement-breakpoint
TRUNCATE "postproof"."budgets";--> statement-breakpoint
ALTER TABLE "postproof"."budgets"
	DROP CONSTRAINT "budgets_pkey",
	DROP COLUMN "kind",
	DROP COLUMN "window_seconds",
	DROP COLUMN "used",
	ADD COLUMN "family" "postproof"."budget_kind" NOT NULL,
	ADD COLUMN "windows" "postproof"."budget_window"[] NOT NULL,
	ADD CONSTRAINT "budgets_pkey" PRIMARY KEY("subject","family");--> statement-breakpoint
INSERT INTO "postproof"."budgets" ("subject", "family", "windows", "resets_at")
SELECT "subject", replace("kind", 'per_inbox', 'per_address')::"postproof"."budget_kind",
	array_agg(row("resets_at", "kind", "window_seconds", "used")::"postproof"."budget_window"), max("resets_at")
FROM "postproof"."former_budgets" GROUP BY 1, 2;--> statement-breakpoint
DROP TABLE "postproof"."former_budgets";--> statement-breakpoint
CREATE UNIQUE INDEX "attempts_one_per_idempotency_key" ON "postproof"."verification_attempts" USING btree ("user_id","idempotency_key") WHERE "postproof"."verification_attempts"."idempotency_key" is not null;--> statement-breakpoint
-- `installQueue` drops these on a new database. On one that is in use it would wait for its lock without limit, and
-- calls would queue behind it, whereas a migration gives way.
DROP INDEX IF EXISTS "postproof_queue"."job_common_i7", "postproof_queue"."job_common_i15";
