import { type CallOptions, type ClientOptions, createTransport } from "./transport.ts";
import type * as Api from "./types.ts";

/** Without a key of your own, one is made for the call, so that its retries send one mail. */
export type MailOptions = CallOptions & { idempotencyKey?: string };

export type Client = ReturnType<typeof createClient>;

function segment(id: string | number) {
  // A URL cannot hold these as a path segment: they would name another call.
  if (/^\.{0,2}$/.test(String(id ?? ""))) throw new TypeError(`"${id}" cannot be used as an ID.`);
  return encodeURIComponent(id);
}

const keyed = (call?: MailOptions) => ({
  ...call,
  idempotencyKey: call?.idempotencyKey ?? crypto.randomUUID(),
});

export function createClient(options: ClientOptions) {
  const perform = createTransport(options);

  function attempts(query: Api.AttemptsQuery, call?: CallOptions) {
    // An address stays out of URLs, which proxies log.
    if ("email" in query || "user_id" in query) {
      return perform<Api.AttemptsPage>("POST", "/attempts/search", { ...call, body: query });
    }
    const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
    return perform<Api.AttemptsPage>("GET", `/attempts?${new URLSearchParams(given)}`, call);
  }

  return {
    /** Starts a verification. Once this resolves, the mail is durably queued. */
    request: (body: Api.VerificationRequest, call?: MailOptions) =>
      perform<Api.Accepted>("POST", "/verifications", { ...keyed(call), body }),

    /** Starts up to 1,000. Each result, in order, is an acceptance or a problem. */
    batch(items: Api.BatchItem[], call?: CallOptions) {
      const withKeys = items.map((item) => ({
        ...item,
        idempotency_key: item.idempotency_key ?? crypto.randomUUID(),
      }));
      return perform<Api.BatchResults>("POST", "/verifications/batch", {
        ...call,
        body: { items: withKeys },
      });
    },

    resend: async (requestId: string, call?: MailOptions) =>
      perform<Api.Accepted>("POST", `/verifications/${segment(requestId)}/resend`, keyed(call)),

    /** Succeeds once. After a `PostproofConnectionError`, ask `status` whether it did. */
    confirm: (body: Api.Proof, call?: CallOptions) =>
      perform<Api.Confirmed>("POST", "/verifications/confirm", { ...call, body, repeatable: false }),

    status: async (requestId: string, call?: CallOptions) =>
      perform<Api.Status>("GET", `/verifications/${segment(requestId)}`, call),

    cancel: async (requestId: string, call?: CallOptions) =>
      perform<Api.Cancelled>("POST", `/verifications/${segment(requestId)}/cancel`, call),

    /** The address that the user has proven last. */
    user: async (userId: string | number, call?: CallOptions) =>
      perform<Api.User>("GET", `/users/${segment(userId)}`, call),

    /** Erases all that is held on the user. */
    eraseUser: async (userId: string | number, call?: CallOptions) =>
      perform<Api.Erased>("DELETE", `/users/${segment(userId)}`, call),

    /** Erases what was asked for the address without a `user_id`. */
    eraseAddress: (email: string, call?: CallOptions) =>
      perform<Pick<Api.Erased, "status">>("POST", "/addresses/erase", { ...call, body: { email } }),

    /** One page of redacted history. */
    attempts,

    /** Every attempt that matches, fetched page by page. */
    async *allAttempts(query: Api.AttemptsQuery, call?: CallOptions): AsyncGenerator<Api.Attempt> {
      let cursor = query.cursor;
      do {
        const page = await attempts({ ...query, cursor }, call);
        yield* page.attempts;
        cursor = page.next_cursor ?? undefined;
      } while (cursor);
    },
  };
}
