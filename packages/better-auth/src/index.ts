import type { BetterAuthPlugin } from "better-auth";
import { getEndpoints } from "better-auth/api";
import { schema } from "./calls.ts";
import { CHANGE_PATH } from "./changes.ts";
import { createEndpoints, WEBHOOK_PATH } from "./endpoints.ts";
import { POSTPROOF_ERROR_CODES } from "./error-codes.ts";
import { createHooks } from "./hooks.ts";
import { connect, type PostproofOptions } from "./options.ts";
import { createOutbox } from "./outbox.ts";
import { endTicket } from "./visitor.ts";

export type { Progress } from "./progress.ts";
export { POSTPROOF_ERROR_CODES, type PostproofOptions };

// Named, so that the declarations do not spell out Better Auth's inner types.
type PostproofPlugin = Pick<BetterAuthPlugin, "init" | "hooks" | "rateLimit"> & {
  id: "postproof";
  schema: typeof schema;
  endpoints: ReturnType<typeof createEndpoints>;
  $ERROR_CODES: typeof POSTPROOF_ERROR_CODES;
};

/** Has Postproof send and check all of Better Auth's verification mail. */
export function postproof(options: PostproofOptions): PostproofPlugin {
  const connection = connect(options);
  const outbox = createOutbox(connection);

  const init: NonNullable<BetterAuthPlugin["init"]> = (auth) => {
    // A misspelt path would leave its endpoint unguarded.
    const paths = Object.values<{ path: string }>(getEndpoints(auth, auth.options).api).map(
      ({ path }) => path,
    );
    const unknown = Object.keys(options.reverify ?? {}).find((path) => !paths.includes(path));
    if (unknown)
      throw new TypeError(`The option \`reverify\` names "${unknown}", which is no path of Better Auth.`);
    return {
      // Better Auth adds these hooks to the app's own, and takes the rest as defaults.
      options: {
        emailVerification: { sendOnSignUp: true, sendOnSignIn: true },
        user: { changeEmail: { enabled: false, updateEmailWithoutVerification: true } },
        databaseHooks: {
          session: { create: { after: ({ userId }) => endTicket(auth, userId) } },
          user: {
            update: {
              // Better Auth corrects an unproven address alone, so a proof of the old one just before would cover the new.
              before: async ({ email, emailVerified = false }, ctx) =>
                ctx?.path === CHANGE_PATH && email ? { data: { emailVerified } } : undefined,
            },
            delete: {
              before: ({ id }) => outbox.noteErasure(auth, id),
              after: async ({ id }) => {
                await auth.runInBackgroundOrAwait(outbox.eraseNow(auth, id));
              },
            },
          },
        },
      },
    };
  };

  return {
    id: "postproof",
    init,
    schema,
    hooks: createHooks(connection, outbox),
    endpoints: createEndpoints(connection, outbox),
    rateLimit: [
      // All webhooks come from a few addresses.
      { pathMatcher: (path) => path === WEBHOOK_PATH, window: 10, max: 10_000 },
      // Twice Better Auth's limit, since a guarded change is called before its proof and after.
      {
        pathMatcher: (path) => path === CHANGE_PATH && options.reverify?.[path] !== false,
        window: 10,
        max: 6,
      },
    ],
    $ERROR_CODES: POSTPROOF_ERROR_CODES,
  };
}
