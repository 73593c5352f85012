-- Older rows cannot break these checks, so NOT VALID spares reading them all under a lock.
ALTER TABLE "postproof"."verifications" DROP CONSTRAINT "verifications_state_is_known";--> statement-breakpoint
ALTER TABLE "postproof"."verification_attempts" ADD COLUMN "asked_with_key" boolean;--> statement-breakpoint
ALTER TABLE "postproof"."verifications" ADD COLUMN "purpose" text DEFAULT 'signup' NOT NULL;--> statement-breakpoint
ALTER TABLE "postproof"."verifications" ADD COLUMN "action" text;--> statement-breakpoint
ALTER TABLE "postproof"."verifications" ADD COLUMN "masked_new_email" text;--> statement-breakpoint
ALTER TABLE "postproof"."verifications" ADD CONSTRAINT "verifications_purpose_is_known" CHECK ("postproof"."verifications"."purpose" in ('signup', 'change', 'reverify', 'notice')) NOT VALID;--> statement-breakpoint
ALTER TABLE "postproof"."verifications" ADD CONSTRAINT "verifications_notice_is_whole" CHECK (("postproof"."verifications"."purpose" = 'notice') = ("postproof"."verifications"."state" = 'notice') and ("postproof"."verifications"."purpose" = 'notice') = ("postproof"."verifications"."masked_new_email" is not null)) NOT VALID;--> statement-breakpoint
ALTER TABLE "postproof"."verifications" ADD CONSTRAINT "verifications_state_is_known" CHECK ("postproof"."verifications"."state" in ('open', 'verified', 'cancelled', 'replaced', 'notice')) NOT VALID;