CREATE TABLE "postproof"."tally_totals" (
	"name" text collate "C" NOT NULL,
	"label" text collate "C" NOT NULL,
	"count" bigint NOT NULL,
	CONSTRAINT "tally_totals_pkey" PRIMARY KEY("name","label")
);
--> statement-breakpoint
CREATE TABLE "postproof"."purges" (
	"name" text collate "C" PRIMARY KEY NOT NULL,
	"place" text,
	"due_at" timestamp with time zone NOT NULL,
	"caught_up_at" timestamp with time zone DEFAULT clock_timestamp() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "postproof"."email_outbox" ADD COLUMN "traceparent" text;