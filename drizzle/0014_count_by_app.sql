ALTER TABLE "postproof"."tally_totals" ADD COLUMN "app" text collate "C" DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE "postproof"."tally_totals" DROP CONSTRAINT "tally_totals_pkey";
--> statement-breakpoint
ALTER TABLE "postproof"."tally_totals" ADD CONSTRAINT "tally_totals_pkey" PRIMARY KEY("app","name","label");--> statement-breakpoint
UPDATE "postproof"."tally_totals" SET "app" = 'default'
WHERE "name" NOT IN ('fault', 'call.shed', 'purged', 'report.refused', 'report.ignored', 'route.rested');
