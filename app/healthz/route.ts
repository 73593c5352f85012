export const dynamic = "force-dynamic";

/** The process is alive. It asks nothing of the database, so that an outage restarts nobody. */
export const GET = () => Response.json({ status: "ok" }, { headers: { "cache-control": "no-store" } });
