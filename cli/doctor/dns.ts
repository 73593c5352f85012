import { Resolver } from "node:dns/promises";
import { OperatorError } from "../../lib/base/operator-error.ts";

/** A name's TXT records, each joined from its pieces. It rejects where DNS gives no answer either way. */
export type LookUp = (name: string) => Promise<string[]>;

/** Asks `server`, or else the system's resolvers. */
export function createLookUp(server?: string): LookUp {
  const resolver = new Resolver({ timeout: 2000, tries: 2 });
  try {
    if (server) resolver.setServers([server.trim()]);
  } catch {
    throw new OperatorError("--dns-server needs an IP address, with a port after a colon if that is not 53.");
  }
  return (name) =>
    resolver.resolveTxt(name).then(
      (records) => records.map((pieces) => pieces.join("")),
      (error) => (["ENOTFOUND", "ENODATA"].includes(error.code) ? [] : Promise.reject(error)),
    );
}

/** The `name=value` pairs of a DMARC or DKIM record. */
export function tagsOf(record: string): Map<string, string> {
  const pairs = record.replace(/\s/g, "").matchAll(/([^;=]+)=([^;]*)/g);
  return new Map(pairs.map(([, name = "", value = ""]) => [name.toLowerCase(), value]));
}
