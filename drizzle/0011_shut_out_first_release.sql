-- Release 0.1.0 knows nothing of apps or scopes, and one that is running reads no bound on releases. Without these four
-- names it can accept no key or session, and can neither find a verification nor claim a mail or a webhook.
ALTER TABLE "postproof"."api_keys" RENAME COLUMN "digest" TO "secret_digest";--> statement-breakpoint
ALTER TABLE "postproof"."verifications" RENAME COLUMN "locale" TO "requested_locale";--> statement-breakpoint
ALTER TABLE "postproof"."verifications" RENAME COLUMN "metadata" TO "host_metadata";--> statement-breakpoint
ALTER TABLE "postproof"."staff_sessions" RENAME COLUMN "token" TO "session_token";
