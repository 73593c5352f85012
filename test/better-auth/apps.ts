import { APIError } from "better-auth/api";
import { admin, bearer } from "better-auth/plugins";
import { vi } from "vitest";
import { startPostproofForApps } from "../support/better-auth-app.ts";
import { uniqueEmail } from "../support/system.ts";

export const { system, origin, webhooks, addApp, newBrowser, client, passOn, signedUp, whileStopped } =
  await startPostproofForApps({ POSTPROOF_LIMIT_REQUEST_PER_IP: "5/1h" });

export const DELETE = "Delete your account";
export const welcomed = [];
export const network = { losesAnswers: false, holdsCalls: undefined };
export const resets = new Map();
export const beforeMoveTo = new Map();

// People are signed in before they have proven their address.
export const open = await addApp({
  emailAndPassword: {
    sendResetPassword: async ({ user, token }) => resets.set(user.id, token),
    onPasswordReset: async ({ user }) => resets.delete(user.id),
  },
  plugins: [admin()],
  session: { cookieCache: { enabled: true } },
  emailVerification: { afterEmailVerification: async ({ email }) => welcomed.push(email) },
  databaseHooks: {
    user: {
      update: {
        async before({ email }) {
          await beforeMoveTo.get(email)?.();
          if (email?.startsWith("thrown")) throw new APIError("FORBIDDEN");
          return !email?.startsWith("vetoed");
        },
      },
      delete: { before: async ({ name }) => name !== "Kept" },
    },
  },
  plugin: {
    reverify: { "/change-email": false },
    locale: (user) => (user.name === "Jean" ? "fr" : undefined),
    async fetch(request, init) {
      const response = await fetch(request, init);
      if (network.losesAnswers && request.url.endsWith("/verifications"))
        throw new Error("The answer is lost.");
      return response;
    },
  },
});
export const strict = await addApp({
  emailAndPassword: { requireEmailVerification: true },
  emailVerification: { autoSignInAfterVerification: true },
  advanced: { database: { generateId: "serial" } },
  plugin: {
    reverify: { "/delete-user": DELETE },
    async fetch(request, init) {
      await network.holdsCalls;
      return fetch(request, init);
    },
  },
  plugins: [bearer(), admin()],
});

export const codeOf = ({ error }) => error?.code;
export const attemptsOf = async (id) => (await client.attempts({ user_id: id })).attempts;
export const webhookFor = (email) =>
  vi.waitUntil(() => webhooks.find(({ data }) => data.email === email), { timeout: 30_000 });

/** Uses the link where no redirect follows, and gives the webhook. */
export async function proveUnheard({ token, to }) {
  await client.confirm({ token });
  return webhookFor(to[0]);
}

export async function verified(rest = {}) {
  const person = await signedUp(rest);
  await person.useLink(person.mail);
  return person;
}

export async function askChange(person, newEmail = uniqueEmail()) {
  await person.client.changeEmail({ newEmail, callbackURL: "/settings?tab=1#email" });
  return { newEmail, mail: await system.mailTo(newEmail) };
}
