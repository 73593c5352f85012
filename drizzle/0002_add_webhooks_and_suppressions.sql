CREATE TABLE "postproof"."report_tokens" (
	"token_digest" text collate "C" PRIMARY KEY NOT NULL,
	"body_digest" text collate "C" NOT NULL,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "postproof"."send_pace" (
	"single" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"next_slot_at" timestamp with time zone NOT NULL,
	CONSTRAINT "send_pace_has_one_row" CHECK ("postproof"."send_pace"."single")
);
--> statement-breakpoint
CREATE TABLE "postproof"."suppressions" (
	"address_key" text collate "C" PRIMARY KEY NOT NULL,
	"reason" text NOT NULL,
	"detail" text,
	"attempt_id" uuid NOT NULL,
	"created_at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
	"expires_at" timestamp with time zone NOT NULL,
	CONSTRAINT "suppressions_reason_is_known" CHECK ("postproof"."suppressions"."reason" in ('mailbox_unknown', 'complaint'))
);
--> statement-breakpoint
CREATE TABLE "postproof"."webhook_outbox" (
	"id" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"attempt_id" uuid NOT NULL,
	"type" text NOT NULL,
	"status" text DEFAULT 'pending' NOT NULL,
	"tries" integer DEFAULT 0 NOT NULL,
	"lease_owner" uuid,
	"next_try_at" timestamp with time zone DEFAULT now(),
	"created_at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
	"queued_at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
	CONSTRAINT "webhooks_one_per_attempt_and_type" UNIQUE("attempt_id","type"),
	CONSTRAINT "webhooks_type_is_known" CHECK ("postproof"."webhook_outbox"."type" in ('verification.verified', 'verification.expired', 'verification.undeliverable')),
	CONSTRAINT "webhooks_status_is_known" CHECK ("postproof"."webhook_outbox"."status" in ('pending', 'sent', 'failed')),
	CONSTRAINT "webhooks_pending_has_next_try" CHECK (("postproof"."webhook_outbox"."status" = 'pending') = ("postproof"."webhook_outbox"."next_try_at" is not null))
);
--> statement-breakpoint
ALTER TABLE "postproof"."webhook_outbox" ADD CONSTRAINT "webhook_outbox_attempt_id_verification_attempts_id_fk" FOREIGN KEY ("attempt_id") REFERENCES "postproof"."verification_attempts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "report_tokens_by_expiry" ON "postproof"."report_tokens" USING btree ("expires_at");--> statement-breakpoint
CREATE INDEX "suppressions_by_expiry" ON "postproof"."suppressions" USING btree ("expires_at");--> statement-breakpoint
CREATE INDEX "webhooks_by_next_try" ON "postproof"."webhook_outbox" USING btree ("next_try_at") WHERE "postproof"."webhook_outbox"."next_try_at" is not null;