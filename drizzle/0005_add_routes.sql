CREATE TABLE "postproof"."routes" (
	"name" text collate "C" PRIMARY KEY NOT NULL,
	"reason" text,
	"detail" text,
	"since" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
	"probe_at" timestamp with time zone,
	"next_slot_at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
	CONSTRAINT "routes_rest_has_probe" CHECK (("postproof"."routes"."reason" is null) = ("postproof"."routes"."probe_at" is null))
);
--> statement-breakpoint
ALTER TABLE "postproof"."events" ADD COLUMN "route" text;