CREATE TYPE "postproof"."outbox_event_type" AS ENUM('email_verification_requested');--> statement-breakpoint
ALTER TABLE "postproof"."verification_attempts" DROP CONSTRAINT "attempts_request_id_unique";--> statement-breakpoint
ALTER TABLE "postproof"."verification_attempts" DROP CONSTRAINT "attempts_token_digest_unique";--> statement-breakpoint
ALTER TABLE "postproof"."email_outbox" DROP CONSTRAINT "email_outbox_pkey";--> statement-breakpoint
ALTER TABLE "postproof"."email_outbox" DROP CONSTRAINT "outbox_one_per_attempt";--> statement-breakpoint
ALTER TABLE "postproof"."email_outbox" DROP CONSTRAINT "outbox_event_type_is_known";--> statement-breakpoint
DROP INDEX "postproof"."attempts_in_delivery";--> statement-breakpoint
DROP INDEX "postproof"."events_by_correlation";--> statement-breakpoint
DROP INDEX "postproof"."attempts_by_correlation";--> statement-breakpoint
DROP INDEX "postproof"."attempts_by_expiry";--> statement-breakpoint
DROP INDEX "postproof"."attempts_by_status";--> statement-breakpoint
DROP INDEX "postproof"."verifications_by_domain";--> statement-breakpoint
-- Room for a row's next version in its own page, which spares an update the entries in every index.
ALTER TABLE "postproof"."users" SET (fillfactor = 60);--> statement-breakpoint
ALTER TABLE "postproof"."verifications" SET (fillfactor = 70);--> statement-breakpoint
ALTER TABLE "postproof"."verification_attempts" SET (fillfactor = 75);--> statement-breakpoint
-- These indexes grow at their end, and an update adds to a page that is full by then. Without room, it would split in half.
ALTER INDEX "postproof"."users_pkey" SET (fillfactor = 75);--> statement-breakpoint
ALTER INDEX "postproof"."verifications_pkey" SET (fillfactor = 75);--> statement-breakpoint
ALTER INDEX "postproof"."verifications_by_user" SET (fillfactor = 75);--> statement-breakpoint
ALTER INDEX "postproof"."verification_attempts_pkey" SET (fillfactor = 70);--> statement-breakpoint
ALTER INDEX "postproof"."attempts_numbered_once" SET (fillfactor = 70);--> statement-breakpoint
-- Each of these rewrites its table, so there is one for each.
ALTER TABLE "postproof"."refusals"
	ALTER COLUMN "address_key" SET DATA TYPE uuid USING "address_key"::uuid,
	ALTER COLUMN "user_key" SET DATA TYPE uuid USING "user_key"::uuid;--> statement-breakpoint
ALTER TABLE "postproof"."email_outbox"
	ALTER COLUMN "event_type" SET DATA TYPE "postproof"."outbox_event_type" USING "event_type"::"postproof"."outbox_event_type",
	ALTER COLUMN "tries" SET DATA TYPE smallint,
	ALTER COLUMN "uncertain_tries" SET DATA TYPE smallint,
	ADD COLUMN "first_try_at" timestamp with time zone,
	ADD COLUMN "first_route" text,
	ADD COLUMN "first_reply" text;--> statement-breakpoint
ALTER TABLE "postproof"."suppressions"
	ALTER COLUMN "address_key" SET DATA TYPE uuid USING "address_key"::uuid;--> statement-breakpoint
ALTER TABLE "postproof"."verification_attempts"
	ALTER COLUMN "idempotency_key" SET DATA TYPE uuid USING "idempotency_key"::uuid,
	ALTER COLUMN "fingerprint" SET DATA TYPE uuid USING "fingerprint"::uuid,
	ALTER COLUMN "seed" SET DATA TYPE uuid USING "seed"::uuid,
	ALTER COLUMN "token_digest" SET DATA TYPE uuid USING "token_digest"::uuid,
	ALTER COLUMN "code_digest" SET DATA TYPE uuid USING "code_digest"::uuid,
	ADD COLUMN "confirmed_by" text,
	ADD COLUMN "confirmed_correlation_id" text collate "C",
	ADD COLUMN "listed_status" text GENERATED ALWAYS AS (case status when 'sending' then 'queued' else status end) STORED NOT NULL,
	ADD COLUMN "expiry_due_at" timestamp with time zone GENERATED ALWAYS AS (case when status = 'sent' or (status = 'failed' and reason = 'outcome_unknown') then expires_at end) STORED;--> statement-breakpoint
ALTER TABLE "postproof"."users"
	ALTER COLUMN "key" SET DATA TYPE uuid USING "key"::uuid,
	ALTER COLUMN "verified_address_key" SET DATA TYPE uuid USING "verified_address_key"::uuid,
	ADD COLUMN "imported_address_key" uuid GENERATED ALWAYS AS (case when imported_at is not null then verified_address_key end) STORED;--> statement-breakpoint
ALTER TABLE "postproof"."verifications"
	ALTER COLUMN "address_key" SET DATA TYPE uuid USING "address_key"::uuid;--> statement-breakpoint
ALTER TABLE "postproof"."email_outbox" ADD CONSTRAINT "outbox_one_per_attempt" PRIMARY KEY("aggregate_id","event_type") WITH (fillfactor = 75);--> statement-breakpoint
CREATE UNIQUE INDEX "outbox_by_own_id" ON "postproof"."email_outbox" USING btree ("id") WHERE id <> aggregate_id;--> statement-breakpoint
CREATE UNIQUE INDEX "attempts_by_request_id" ON "postproof"."verification_attempts" USING btree ((substr(request_id, 5)::uuid));--> statement-breakpoint
CREATE INDEX "attempts_by_confirmed_correlation" ON "postproof"."verification_attempts" USING btree (hashtextextended("confirmed_correlation_id", 0),"id") WHERE "postproof"."verification_attempts"."confirmed_correlation_id" is not null;--> statement-breakpoint
CREATE INDEX "events_by_correlation" ON "postproof"."events" USING btree (hashtextextended("correlation_id", 0),"attempt_id") WHERE "postproof"."events"."correlation_id" is not null;--> statement-breakpoint
CREATE INDEX "attempts_by_correlation" ON "postproof"."verification_attempts" USING btree (hashtextextended("correlation_id", 0),"created_at") WHERE not starts_with(split_part(correlation_id, '/', -1), left(id::text, 13));--> statement-breakpoint
CREATE UNIQUE INDEX "attempts_by_token" ON "postproof"."verification_attempts" USING btree ("token_digest") WHERE substr(request_id, 5, 8) <> left(token_digest::text, 8);--> statement-breakpoint
CREATE INDEX "attempts_by_expiry" ON "postproof"."verification_attempts" USING btree ("expiry_due_at") WHERE "postproof"."verification_attempts"."expiry_due_at" is not null;--> statement-breakpoint
CREATE INDEX "attempts_by_status" ON "postproof"."verification_attempts" USING btree (hashtextextended("listed_status", 0),"created_at");--> statement-breakpoint
CREATE INDEX "verifications_by_domain" ON "postproof"."verifications" USING btree (hashtextextended("domain", 0),"created_at");--> statement-breakpoint
CREATE INDEX "users_by_imported_address" ON "postproof"."users" USING btree ("imported_address_key") WHERE "postproof"."users"."imported_address_key" is not null;--> statement-breakpoint
CREATE INDEX "verifications_by_app" ON "postproof"."verifications" USING btree (hashtextextended("app", 0),"created_at");--> statement-breakpoint
CREATE VIEW "postproof"."history" AS (
    select attempt_id, id, type, at, correlation_id, reason, detail, route from postproof.events
    union all
    select a.id, -5::bigint, 'attempt.created'::text, a.created_at, null::text collate "C",
      (select v.purpose from postproof.verifications v where v.id = a.verification_id and v.purpose = 'notice'),
      null::text, null::text
    from postproof.verification_attempts a
    where (select true from postproof.events e where e.attempt_id = a.id and e.type = 'attempt.created' limit 1) is null
    union all
    select o.aggregate_id, -4::bigint, 'outbox.committed'::text, o.created_at, null, null, null, null
    from postproof.email_outbox o
    where (select true from postproof.events e where e.attempt_id = o.aggregate_id and e.type = 'outbox.committed' limit 1) is null
    union all
    select aggregate_id, -3::bigint, 'delivery.claimed'::text, first_try_at, null, null, null, first_route
    from postproof.email_outbox where first_try_at is not null
    union all
    select aggregate_id, -2::bigint, 'delivery.sent'::text, sent_at, null, null, nullif(first_reply, ''), first_route
    from postproof.email_outbox where first_reply is not null
    union all
    select id, -1::bigint, 'token.consumed'::text, confirmed_at, confirmed_correlation_id, confirmed_by, null, null
    from postproof.verification_attempts where confirmed_by is not null);--> statement-breakpoint
-- A new type or index has no statistics, and autovacuum sees no change that would call for them.
ANALYZE "postproof"."users", "postproof"."verifications", "postproof"."verification_attempts", "postproof"."email_outbox", "postproof"."events";
