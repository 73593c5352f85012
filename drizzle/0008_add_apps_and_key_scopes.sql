ALTER TABLE "postproof"."refusals" ADD COLUMN "app" text collate "C" DEFAULT 'default' NOT NULL;--> statement-breakpoint
ALTER TABLE "postproof"."api_keys" ADD COLUMN "app" text collate "C" DEFAULT 'default' NOT NULL;--> statement-breakpoint
ALTER TABLE "postproof"."api_keys" ADD COLUMN "scopes" text[];--> statement-breakpoint
ALTER TABLE "postproof"."api_keys" ADD COLUMN "last_used_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "postproof"."verifications" ADD COLUMN "app" text collate "C" DEFAULT 'default' NOT NULL;