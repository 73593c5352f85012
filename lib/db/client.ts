import pg from "pg";
import { isLoopback } from "../base/loopback.ts";
import { isTlsUnsaid, preferTls } from "./pg-internals.ts";

/** pg's client with `sslmode=prefer`, which is the default for a server on another machine. */
export class Client extends pg.Client {
  /** It asked for TLS, and the server has none. */
  wasRefusedTls = false;

  constructor(config: pg.ClientConfig & { sslmode?: string } = {}) {
    super(config);
    if (this.host.startsWith("/")) return;
    if (config.sslmode === "prefer" || (isTlsUnsaid(this) && !isLoopback(this.host))) {
      preferTls(this, () => (this.wasRefusedTls = true));
    }
  }
}
