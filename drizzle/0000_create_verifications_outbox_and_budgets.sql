CREATE SCHEMA "postproof";
--> statement-breakpoint
CREATE SEQUENCE "postproof"."refusal_slots" INCREMENT BY 1 MINVALUE 1 MAXVALUE 100000 START WITH 1 CACHE 1 CYCLE;--> statement-breakpoint
CREATE TABLE "postproof"."budgets" (
	"subject" text collate "C" NOT NULL,
	"kind" text collate "C" NOT NULL,
	"window_seconds" integer NOT NULL,
	"used" integer NOT NULL,
	"resets_at" timestamp with time zone NOT NULL,
	CONSTRAINT "budgets_pkey" PRIMARY KEY("subject","kind","window_seconds"),
	CONSTRAINT "budgets_use_is_not_negative" CHECK ("postproof"."budgets"."used" >= 0)
);
--> statement-breakpoint
CREATE TABLE "postproof"."events" (
	"attempt_id" uuid NOT NULL,
	"id" bigint GENERATED ALWAYS AS IDENTITY (sequence name "postproof"."events_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"type" text NOT NULL,
	"at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
	"correlation_id" text collate "C",
	"reason" text,
	"detail" text,
	CONSTRAINT "events_pkey" PRIMARY KEY("attempt_id","id")
);
--> statement-breakpoint
CREATE TABLE "postproof"."refusals" (
	"slot" integer PRIMARY KEY DEFAULT nextval('postproof.refusal_slots') NOT NULL,
	"at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
	"correlation_id" text collate "C" NOT NULL,
	"reason" text NOT NULL,
	"detail" text,
	"masked_email" text,
	"domain" text collate "C",
	"address_key" text collate "C",
	"user_key" text collate "C",
	"verification_id" uuid,
	"caller_key" text collate "C"
);
--> statement-breakpoint
CREATE TABLE "postproof"."tallies" (
	"minute" timestamp with time zone NOT NULL,
	"name" text collate "C" NOT NULL,
	"label" text collate "C" NOT NULL,
	"count" bigint NOT NULL,
	CONSTRAINT "tallies_pkey" PRIMARY KEY("minute","name","label")
);
--> statement-breakpoint
CREATE TABLE "postproof"."api_keys" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"name" text NOT NULL,
	"digest" text collate "C" NOT NULL,
	"prefix" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
	"revoked_at" timestamp with time zone,
	CONSTRAINT "api_keys_digest_unique" UNIQUE("digest")
);
--> statement-breakpoint
CREATE TABLE "postproof"."email_outbox" (
	"id" uuid PRIMARY KEY NOT NULL,
	"event_type" text NOT NULL,
	"aggregate_id" uuid NOT NULL,
	"payload" jsonb NOT NULL,
	"bulk" boolean DEFAULT false NOT NULL,
	"lease_owner" uuid,
	"lease_until" timestamp with time zone,
	"tries" integer DEFAULT 0 NOT NULL,
	"uncertain_tries" integer DEFAULT 0 NOT NULL,
	"last_try" boolean DEFAULT false NOT NULL,
	"created_at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
	"sent_at" timestamp with time zone,
	CONSTRAINT "outbox_one_per_attempt" UNIQUE("aggregate_id","event_type"),
	CONSTRAINT "outbox_event_type_is_known" CHECK ("postproof"."email_outbox"."event_type" in ('email_verification_requested')),
	CONSTRAINT "outbox_payload_is_id_alone" CHECK ("postproof"."email_outbox"."payload" = jsonb_build_object('attempt_id', "postproof"."email_outbox"."aggregate_id")),
	CONSTRAINT "outbox_lease_is_whole" CHECK (("postproof"."email_outbox"."lease_owner" is null) = ("postproof"."email_outbox"."lease_until" is null)),
	CONSTRAINT "outbox_sent_after_a_try" CHECK ("postproof"."email_outbox"."sent_at" is null or ("postproof"."email_outbox"."tries" > 0 and "postproof"."email_outbox"."lease_owner" is null)),
	CONSTRAINT "outbox_uncertain_within_tries" CHECK ("postproof"."email_outbox"."uncertain_tries" between 0 and least("postproof"."email_outbox"."tries", 3))
);
--> statement-breakpoint
CREATE TABLE "postproof"."verification_attempts" (
	"id" uuid PRIMARY KEY NOT NULL,
	"verification_id" uuid NOT NULL,
	"user_id" bigint NOT NULL,
	"attempt_number" integer NOT NULL,
	"request_id" text collate "C" NOT NULL,
	"correlation_id" text collate "C" NOT NULL,
	"idempotency_key" text collate "C",
	"fingerprint" text collate "C",
	"seed" text,
	"token_digest" text collate "C" NOT NULL,
	"code_digest" text collate "C",
	"status" text DEFAULT 'queued' NOT NULL,
	"reason" text,
	"provider_message_id" text collate "C",
	"created_at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
	"expires_at" timestamp with time zone NOT NULL,
	"confirmed_at" timestamp with time zone,
	CONSTRAINT "attempts_request_id_unique" UNIQUE("request_id"),
	CONSTRAINT "attempts_token_digest_unique" UNIQUE("token_digest"),
	CONSTRAINT "attempts_one_per_idempotency_key" UNIQUE("user_id","idempotency_key"),
	CONSTRAINT "attempts_numbered_once" UNIQUE("verification_id","attempt_number"),
	CONSTRAINT "attempts_status_is_known" CHECK ("postproof"."verification_attempts"."status" in ('queued', 'sending', 'sent', 'confirmed', 'failed', 'expired', 'revoked')),
	CONSTRAINT "attempts_seed_only_in_delivery" CHECK (("postproof"."verification_attempts"."seed" is not null) = ("postproof"."verification_attempts"."status" in ('queued', 'sending'))),
	CONSTRAINT "attempts_confirmed_has_time" CHECK (("postproof"."verification_attempts"."confirmed_at" is not null) = ("postproof"."verification_attempts"."status" = 'confirmed')),
	CONSTRAINT "attempts_ending_has_reason" CHECK ("postproof"."verification_attempts"."reason" is not null or "postproof"."verification_attempts"."status" not in ('failed', 'revoked')),
	CONSTRAINT "attempts_key_has_fingerprint" CHECK (("postproof"."verification_attempts"."idempotency_key" is null) = ("postproof"."verification_attempts"."fingerprint" is null))
);
--> statement-breakpoint
CREATE TABLE "postproof"."users" (
	"id" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "postproof"."users_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"key" text collate "C" NOT NULL,
	"external_id" text,
	"verified_email" text,
	"verified_address_key" text collate "C",
	"verified_at" timestamp with time zone,
	"created_at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
	CONSTRAINT "users_key_unique" UNIQUE("key"),
	CONSTRAINT "users_proof_is_whole" CHECK (num_nulls("postproof"."users"."verified_email", "postproof"."users"."verified_address_key", "postproof"."users"."verified_at") in (0, 3))
);
--> statement-breakpoint
CREATE TABLE "postproof"."verifications" (
	"id" uuid PRIMARY KEY NOT NULL,
	"user_id" bigint NOT NULL,
	"email" text NOT NULL,
	"address_key" text collate "C" NOT NULL,
	"domain" text collate "C" NOT NULL,
	"state" text DEFAULT 'open' NOT NULL,
	"method" text NOT NULL,
	"lifetime_seconds" integer NOT NULL,
	"begun_with_key" boolean NOT NULL,
	"locale" text,
	"redirect_url" text,
	"metadata" json,
	"created_at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
	"closed_at" timestamp with time zone,
	CONSTRAINT "verifications_state_is_known" CHECK ("postproof"."verifications"."state" in ('open', 'verified', 'cancelled', 'replaced')),
	CONSTRAINT "verifications_method_is_known" CHECK ("postproof"."verifications"."method" in ('link', 'code', 'both')),
	CONSTRAINT "verifications_closed_has_time" CHECK (("postproof"."verifications"."state" = 'open') = ("postproof"."verifications"."closed_at" is null)),
	CONSTRAINT "verifications_lifetime_in_range" CHECK ("postproof"."verifications"."lifetime_seconds" between 1 and 86400)
);
--> statement-breakpoint
ALTER TABLE "postproof"."events" ADD CONSTRAINT "events_attempt_id_verification_attempts_id_fk" FOREIGN KEY ("attempt_id") REFERENCES "postproof"."verification_attempts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "postproof"."email_outbox" ADD CONSTRAINT "email_outbox_aggregate_id_verification_attempts_id_fk" FOREIGN KEY ("aggregate_id") REFERENCES "postproof"."verification_attempts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "postproof"."verification_attempts" ADD CONSTRAINT "verification_attempts_verification_id_verifications_id_fk" FOREIGN KEY ("verification_id") REFERENCES "postproof"."verifications"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "postproof"."verifications" ADD CONSTRAINT "verifications_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "postproof"."users"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "budgets_by_reset" ON "postproof"."budgets" USING btree ("resets_at");--> statement-breakpoint
CREATE INDEX "events_by_correlation" ON "postproof"."events" USING btree ("correlation_id") WHERE "postproof"."events"."correlation_id" is not null;--> statement-breakpoint
CREATE INDEX "refusals_by_correlation" ON "postproof"."refusals" USING btree ("correlation_id");--> statement-breakpoint
CREATE INDEX "refusals_by_address" ON "postproof"."refusals" USING btree ("address_key") WHERE "postproof"."refusals"."address_key" is not null;--> statement-breakpoint
CREATE INDEX "refusals_by_user" ON "postproof"."refusals" USING btree ("user_key") WHERE "postproof"."refusals"."user_key" is not null;--> statement-breakpoint
CREATE INDEX "refusals_by_verification" ON "postproof"."refusals" USING btree ("verification_id") WHERE "postproof"."refusals"."verification_id" is not null;--> statement-breakpoint
CREATE UNIQUE INDEX "api_keys_one_live_per_name" ON "postproof"."api_keys" USING btree ("name") WHERE "postproof"."api_keys"."revoked_at" is null;--> statement-breakpoint
CREATE INDEX "outbox_by_lease" ON "postproof"."email_outbox" USING btree ("lease_until") WHERE "postproof"."email_outbox"."lease_until" is not null;--> statement-breakpoint
CREATE INDEX "attempts_by_correlation" ON "postproof"."verification_attempts" USING btree ("correlation_id","created_at");--> statement-breakpoint
CREATE INDEX "attempts_in_delivery" ON "postproof"."verification_attempts" USING btree ("id") WHERE "postproof"."verification_attempts"."seed" is not null;--> statement-breakpoint
CREATE INDEX "attempts_by_expiry" ON "postproof"."verification_attempts" USING btree ("expires_at") WHERE "postproof"."verification_attempts"."status" = 'sent' or ("postproof"."verification_attempts"."status" = 'failed' and "postproof"."verification_attempts"."reason" = 'outcome_unknown');--> statement-breakpoint
CREATE INDEX "verifications_by_user" ON "postproof"."verifications" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "verifications_by_address" ON "postproof"."verifications" USING btree ("address_key");