CREATE TABLE "postproof"."compatibility" (
	"oldest_release" text PRIMARY KEY NOT NULL
);
--> statement-breakpoint
INSERT INTO "postproof"."compatibility" VALUES ('0.2.0');
