import pg from "pg";
import { isLoopback } from "../base/loopback.ts";
import { isTlsUnsaid, preferTls, requireChannelBinding } from "./pg-internals.ts";

/** pg's client with `channel_binding=require`, and with `sslmode=prefer`, the default for a server on another machine. */
export class Client extends pg.Client {
  /** It asked for TLS, and the server has none. */
  wasRefusedTls = false;

  constructor(config: pg.ClientConfig & { sslmode?: string; channel_binding?: string } = {}) {
    super(config);
    const mustBind = config.channel_binding === "require";
    if (mustBind) requireChannelBinding(this);
    if (this.host.startsWith("/")) return;
    if (config.sslmode === "prefer" || (isTlsUnsaid(this) && (mustBind || !isLoopback(this.host)))) {
      preferTls(this, () => (this.wasRefusedTls = true));
    }
  }
}
