CREATE TABLE "postproof"."tallies_by_app" (
	"app" text collate "C" NOT NULL,
	"minute" timestamp with time zone NOT NULL,
	"name" text collate "C" NOT NULL,
	"label" text collate "C" NOT NULL,
	"count" bigint NOT NULL,
	CONSTRAINT "tallies_by_app_pkey" PRIMARY KEY("app","minute","name","label")
);
--> statement-breakpoint
CREATE INDEX "tallies_by_app_by_minute" ON "postproof"."tallies_by_app" USING btree ("minute");--> statement-breakpoint
-- The console shows a week.
INSERT INTO "postproof"."tallies_by_app" ("app", "minute", "name", "label", "count")
SELECT CASE WHEN "name" IN ('fault', 'call.shed', 'purged', 'report.refused', 'report.ignored', 'route.rested') THEN '' ELSE 'default' END,
	"minute", "name", "label", "count"
FROM "postproof"."tallies" WHERE "minute" > now() - interval '8 days';
