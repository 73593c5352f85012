import type { z } from "zod";
import type { ParameterIn } from "../../../lib/contract/call-contract.ts";
import type { CALLS } from "../../../lib/contract/calls.ts";
import { type CallOptions, type ClientOptions, createTransport } from "./transport.ts";
import type * as Api from "./types.ts";

/** Without a key of your own, one is made for the call, so that its retries send one mail. */
export type MailOptions = CallOptions & { idempotencyKey?: string };

export type Client = ReturnType<typeof createClient>;

function segment(id: string | number | undefined) {
  // A URL cannot hold these as a path segment: they would name another call.
  if (/^\.{0,2}$/.test(String(id ?? ""))) throw new TypeError(`"${id}" cannot be used as an ID.`);
  return encodeURIComponent(String(id));
}

const withIdempotencyKey = (call?: MailOptions) => ({
  ...call,
  idempotencyKey: call?.idempotencyKey ?? crypto.randomUUID(),
});

type Contract = (typeof CALLS)[keyof typeof CALLS];
/** Each call's contract under its method and path, such as `POST /verifications`. */
type Contracts = { [One in Contract as `${One["method"]} ${One["path"]}`]: One };
type InputOf<One extends Contract> = ([ParameterIn<One["path"]>] extends [never]
  ? unknown
  : { params: Record<ParameterIn<One["path"]>, string | number> }) &
  (One extends { query: infer Schema } ? { query: z.input<Schema> } : unknown) &
  (One extends { body: infer Schema } ? { body: z.input<Schema> } : unknown);

export function createClient(options: ClientOptions) {
  const transport = createTransport(options);

  /** The compiler holds the method, the path, the input and the answer to the call's contract. */
  async function perform<Name extends keyof Contracts>(
    name: Name,
    input: InputOf<Contracts[Name]>,
    call?: MailOptions & { repeatable?: boolean },
  ) {
    const {
      params = {},
      query,
      body,
    } = input as { params?: Record<string, string | number>; query?: object; body?: unknown };
    const [method = "", template = ""] = name.split(" ");
    const path = template.replace(/\{(\w+)\}/g, (_, parameter) => segment(params[parameter]));
    const given = Object.entries(query ?? {}).flatMap(([field, value]) =>
      value ? [[field, String(value)]] : [],
    );
    const target = query ? `${path}?${new URLSearchParams(given)}` : path;
    return transport<z.output<Contracts[Name]["response"]>>(method, target, { ...call, body });
  }

  // An address stays out of URLs, which proxies log.
  const attempts = (query: Api.AttemptsQuery, call?: CallOptions): Promise<Api.AttemptsPage> =>
    "email" in query || "user_id" in query
      ? perform("POST /attempts/search", { body: query }, call)
      : perform("GET /attempts", { query }, call);

  return {
    /** Starts a verification. Once this resolves, the mail is durably queued. */
    request: (body: Api.VerificationRequest, call?: MailOptions): Promise<Api.Accepted> =>
      perform("POST /verifications", { body }, withIdempotencyKey(call)),

    /** Starts up to 1,000. Each result, in order, is an acceptance or a problem. */
    batch(items: Api.BatchItem[], call?: CallOptions): Promise<Api.BatchResults> {
      const withKeys = items.map((item) => ({
        ...item,
        idempotency_key: item.idempotency_key ?? crypto.randomUUID(),
      }));
      return perform("POST /verifications/batch", { body: { items: withKeys } }, call);
    },

    resend: (requestId: string, call?: MailOptions): Promise<Api.Accepted> =>
      perform(
        "POST /verifications/{request_id}/resend",
        { params: { request_id: requestId } },
        withIdempotencyKey(call),
      ),

    /** Succeeds once. After a `PostproofConnectionError`, ask `status` whether it did. */
    confirm: (body: Api.Proof, call?: CallOptions): Promise<Api.Confirmed> =>
      perform("POST /verifications/confirm", { body }, { ...call, repeatable: false }),

    status: (requestId: string, call?: CallOptions): Promise<Api.Status> =>
      perform("GET /verifications/{request_id}", { params: { request_id: requestId } }, call),

    cancel: (requestId: string, call?: CallOptions): Promise<Api.Cancelled> =>
      perform("POST /verifications/{request_id}/cancel", { params: { request_id: requestId } }, call),

    /** The address that the user has proven last. */
    user: (userId: string | number, call?: CallOptions): Promise<Api.User> =>
      perform("GET /users/{user_id}", { params: { user_id: userId } }, call),

    /** Sets the user's address on your word, and ends their open verifications. Nothing is sent. */
    setUser: (userId: string | number, body: Api.UserAddress, call?: CallOptions): Promise<Api.User> =>
      perform("PUT /users/{user_id}", { params: { user_id: userId }, body }, call),

    /** Erases all that is held on the user. */
    eraseUser: (userId: string | number, call?: CallOptions): Promise<Api.Erased> =>
      perform("DELETE /users/{user_id}", { params: { user_id: userId } }, call),

    /** Erases what was asked for the address without a `user_id`. */
    eraseAddress: (email: string, call?: CallOptions): Promise<Api.AddressErased> =>
      perform("POST /addresses/erase", { body: { email } }, call),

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
