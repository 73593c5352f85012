import type pg from "pg";
import { parse } from "pg-connection-string";
import { OperatorError } from "../base/operator-error.ts";
import { Client } from "./client.ts";

const CONNECT_TIMEOUT_MS = 3000;
const SSL_MODES = ["disable", "prefer", "require", "verify-ca", "verify-full"];

/** For every connection that we open. `sslmode` means what it means to psql; pg by itself would always verify. */
export function connectionConfig(databaseUrl: string): pg.PoolConfig {
  const [address, ...query] = databaseUrl.split("?");
  const parameters = new URLSearchParams(query.join("?"));
  if (parameters.get("sslrootcert") === "system") {
    parameters.delete("sslrootcert");
    parameters.set("sslmode", "verify-full");
  }
  const sslMode = parameters.get("sslmode");
  if (sslMode !== null && !SSL_MODES.includes(sslMode)) {
    throw new OperatorError(`DATABASE_URL: sslmode must be one of ${SSL_MODES.join(", ")}.`);
  }
  if (sslMode === "verify-ca" && !parameters.get("sslrootcert")) {
    throw new OperatorError(
      "DATABASE_URL: with sslmode=verify-ca, add sslrootcert=FILE, the authority's certificate.",
    );
  }
  parameters.set("uselibpqcompat", "true");
  try {
    return {
      Client,
      application_name: "postproof",
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      keepAlive: true,
      enableChannelBinding: ["prefer", "require"].includes(parameters.get("channel_binding") ?? ""),
      // pg does just this with a `connectionString`, but reads the certificates' files again for each connection.
      ...(parse(`${address}?${parameters}`) as pg.ClientConfig),
    };
  } catch (error) {
    throw new OperatorError(`DATABASE_URL: ${(error as Error).message}.`);
  }
}
