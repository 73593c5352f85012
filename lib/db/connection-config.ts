import type pg from "pg";
import { parse } from "pg-connection-string";
import { OperatorError } from "../base/operator-error.ts";
import { Client } from "./client.ts";

const CONNECT_TIMEOUT_MS = 3000;
const CHOICES = {
  sslmode: ["disable", "prefer", "require", "verify-ca", "verify-full"],
  channel_binding: ["disable", "prefer", "require"],
};

/** For every connection that we open. `sslmode` means what it means to psql; pg by itself would always verify. */
export function connectionConfig(databaseUrl: string): pg.PoolConfig {
  const [address, ...query] = databaseUrl.split("?");
  const parameters = new URLSearchParams(query.join("?"));
  if (parameters.get("sslrootcert") === "system") {
    parameters.delete("sslrootcert");
    parameters.set("sslmode", "verify-full");
  }
  for (const [name, choices] of Object.entries(CHOICES)) {
    if (!parameters.getAll(name).every((value) => choices.includes(value))) {
      throw new OperatorError(`DATABASE_URL: ${name} must be one of ${choices.join(", ")}.`);
    }
  }
  if (parameters.get("sslmode") === "verify-ca" && !parameters.get("sslrootcert")) {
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
      enableChannelBinding: parameters.getAll("channel_binding").some((value) => value !== "disable"),
      // pg does just this with a `connectionString`, but reads the certificates' files again for each connection.
      ...(parse(`${address}?${parameters}`) as pg.ClientConfig),
    };
  } catch (error) {
    throw new OperatorError(`DATABASE_URL: ${(error as Error).message}.`);
  }
}
