import { describeError } from "../base/redact.ts";
import { repeat, type Stoppable } from "../base/repeat.ts";
import { Client } from "../db/client.ts";
import { connectionConfig } from "../db/connection-config.ts";
import { DatabaseUnavailable, redactDatabaseError } from "../db/errors.ts";
import type { Log } from "../observability/log.ts";

const CHECK_MS = 2000;

/**
 * Holds a connection of its own that listens on `channel`. One that is lost, falls silent, or leads to a server that
 * has become read-only is replaced. What is sent meanwhile is missed.
 */
export async function listenOn(
  { databaseUrl, log }: { databaseUrl: string; log: Log },
  channel: string,
  onPayload: (payload: string | undefined) => void,
): Promise<Stoppable> {
  const config = { ...connectionConfig(databaseUrl), query_timeout: CHECK_MS };
  let client: Client | undefined;

  async function check() {
    try {
      if (!client) {
        client = new Client(config);
        // The next check finds that it broke.
        client.on("error", () => {}).on("notification", ({ payload }) => onPayload(payload));
        await client.connect();
        await client.query(`set statement_timeout = ${CHECK_MS}; listen "${channel}"`);
      }
      const { rows } = await client.query("show transaction_read_only");
      if (rows[0].transaction_read_only === "off") return undefined;
      await disconnect();
      return new DatabaseUnavailable("the server is read-only");
    } catch (error) {
      await disconnect();
      return redactDatabaseError(error);
    }
  }

  async function disconnect() {
    await client?.end();
    client = undefined;
  }

  let failure = await check();
  if (failure) throw failure;
  const checking = repeat(log, "listening", CHECK_MS, async () => {
    const wasListening = !failure;
    failure = await check();
    if (failure && wasListening) log.warn({ error: describeError(failure) }, "queue connection failed");
  });
  return { stop: () => checking.stop().then(disconnect) };
}
