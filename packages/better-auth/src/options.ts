import type { AuthContext, User } from "better-auth";
import { type Client, type ClientOptions, createClient } from "../../client/src/index.ts";

export type PostproofOptions = Pick<ClientOptions, "url" | "timeoutMs" | "fetch"> & {
  /** A key with the scopes `verify` and `erase`. */
  apiKey: string | undefined;
  /** Postproof's `POSTPROOF_WEBHOOK_SECRET`. */
  webhookSecret: string | undefined;
  /**
   * Better Auth's paths that need a re-verification, each with its action: `{ "/delete-user": "Delete your account" }`.
   * `/change-email` needs one unless it is given `false`, or the app has `sendChangeEmailConfirmation`.
   */
  reverify?: Record<string, string | false>;
  /** The language of a user's mail, such as `de`. Without one, the browser's `Accept-Language` counts. */
  locale?: (user: User & Record<string, unknown>, headers: Headers | undefined) => string | null | undefined;
};

export type Postproof = ReturnType<typeof connect>;

export function connect(options: PostproofOptions) {
  for (const name of ["url", "apiKey", "webhookSecret"] as const) {
    if (!options[name]?.trim()) throw new TypeError(`The Postproof plug-in needs the option \`${name}\`.`);
  }
  // A person is waiting, and what fails is repeated later.
  const settings = { timeoutMs: 4000, retries: 1, maxWaitSeconds: 1, ...options };
  const { fetch: send = fetch } = options;

  /** A client that passes on the languages of the person's browser. */
  const speaking = (acceptLanguage: string | undefined): Client =>
    createClient({
      ...settings,
      fetch(input, init) {
        const request = new Request(input, init);
        if (acceptLanguage) request.headers.set("accept-language", acceptLanguage);
        return send(request);
      },
    });

  return { options, client: createClient(settings), speaking };
}

/** Where a sign-up by password is open and gives a session, it shows anyway who has an account. */
export function hidesAccounts({ options }: AuthContext) {
  const { enabled, disableSignUp, requireEmailVerification, autoSignIn } = options.emailAndPassword ?? {};
  return Boolean(!enabled || disableSignUp || requireEmailVerification || autoSignIn === false);
}
