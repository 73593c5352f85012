import { betterAuth } from "better-auth";
import { createAuthClient } from "better-auth/client";
import { applySetCookies } from "better-auth/cookies";
import { getMigrations } from "better-auth/db/migration";
import { toNodeHandler } from "better-auth/node";
import pg from "pg";
import { freePort } from "../../cli/local/ports.ts";
import { createKey } from "../../lib/api-keys/keys.ts";
import { listen } from "../../lib/http/listen.ts";
import { postproofClient } from "../../packages/better-auth/src/client.ts";
import { postproof } from "../../packages/better-auth/src/index.ts";
import { createClient } from "../../packages/client/src/index.ts";
import { startWeb } from "../../server/main.ts";
import { createDatabase } from "./database.ts";
import { newSigningSecret } from "./host-app.ts";
import { systemForFile, uniqueEmail } from "./system.ts";

export const PASSWORD = "correct horse battery";

/**
 * Postproof, and any number of apps on Better Auth that take turns at one origin. Webhooks are held in `webhooks`
 * until a test passes them on, so that it can choose their order.
 */
export async function startPostproofForApps(settings = {}) {
  const webhooks = [];
  let handle = null;
  let browsers = 0;
  const site = await listen("127.0.0.1", 0, async (request, response) => {
    if (request.url !== "/held") return handle(request, response);
    const body = Buffer.concat(await request.toArray()).toString();
    const signed = Object.entries(request.headers).filter(([name]) => /^(webhook-|content-type)/.test(name));
    webhooks.push({ body, headers: Object.fromEntries(signed), ...JSON.parse(body) });
    response.end();
  });
  const origin = `http://127.0.0.1:${site.port}`;
  const [port, webhookSecret] = [await freePort(), newSigningSecret()];
  const url = `http://127.0.0.1:${port}`;
  const system = await systemForFile({
    PORT: String(port),
    PUBLIC_URL: url,
    POSTPROOF_REDIRECT_ORIGINS: origin,
    POSTPROOF_WEBHOOK_URL: `${origin}/held`,
    POSTPROOF_WEBHOOK_SECRET: webhookSecret,
    ...settings,
  });
  let web = await startWeb(system.runtime);
  system.hold(site);
  system.hold({ stop: () => web.stop() });
  const apiKey = await createKey(system.runtime.db, "app");

  /** A device of its own, with Better Auth's client. */
  function newBrowser(more = {}) {
    const jar = new Headers({ origin, "x-forwarded-for": `198.51.100.${++browsers}`, ...more });
    async function send(target, init = {}) {
      const headers = new Headers([...new Headers(init.headers), ...jar]);
      const response = await fetch(target, { ...init, headers, redirect: "manual" });
      applySetCookies(jar, response.headers.getSetCookie());
      return response;
    }
    const fetchOptions = { customFetchImpl: send };
    const client = createAuthClient({ baseURL: origin, plugins: [postproofClient()], fetchOptions });
    return {
      client,
      headers: jar,
      send,
      signUp: (email, rest = {}) => client.signUp.email({ email, password: PASSWORD, name: "Jo", ...rest }),
      signIn: (email) => client.signIn.email({ email, password: PASSWORD }),
      user: async () => (await client.getSession()).data?.user,
      /** Presses the button on the link's page, and gives where the app sends the person. */
      async useLink({ link }) {
        const confirmed = await fetch(link, {
          method: "POST",
          body: new URLSearchParams(),
          redirect: "manual",
        });
        return (await send(confirmed.headers.get("location"))).headers.get("location");
      },
    };
  }

  async function addApp({ emailAndPassword = {}, plugin = {}, plugins = [], advanced = {}, ...more } = {}) {
    const database = await createDatabase({ empty: true });
    const pool = new pg.Pool({ connectionString: database.url, max: 4 });
    system.hold({ stop: () => pool.end().then(database.drop) });
    const logs = [];
    const pluginOptions = { url, apiKey, webhookSecret, ...plugin };
    const options = () => ({
      baseURL: origin,
      secret: "a secret that only this app ever uses",
      database: pool,
      logger: { log: (_level, message) => logs.push(message) },
      // Better Auth leaves these checks out under a test runner.
      advanced: { disableOriginCheck: false, ...advanced },
      emailAndPassword: {
        enabled: true,
        // The real hash takes a tenth of a second.
        password: {
          hash: async (text) => `${text}#`,
          verify: async ({ hash, password }) => hash === `${password}#`,
        },
        ...emailAndPassword,
      },
      user: { changeEmail: { enabled: true }, deleteUser: { enabled: true } },
      plugins: [postproof(pluginOptions), ...plugins],
      ...more,
    });
    await (await getMigrations(options())).runMigrations();
    const auth = betterAuth(options());
    const sql = async (text, values = []) => (await pool.query(text, values)).rows;
    return {
      auth,
      plugin: pluginOptions,
      logs,
      pool,
      sql,
      /** As after a restart. */
      anotherProcess: (changed = {}) => betterAuth({ ...options(), ...changed }),
      serve() {
        handle = toNodeHandler(auth);
      },
      account: async (id) => (await sql(`select email, "emailVerified" from "user" where id = $1`, [id]))[0],
      calls: (id) => sql(`select * from "postproofCall" where "userId" = $1`, [id]),
    };
  }

  return {
    system,
    origin,
    webhooks,
    addApp,
    newBrowser,
    client: createClient({ url, apiKey }),
    passOn: ({ body, headers }) =>
      fetch(`${origin}/api/auth/postproof/webhook`, { method: "POST", body, headers }),
    /** Signs up on a new browser, and waits for the mail. */
    async signedUp(rest = {}) {
      const [browser, email] = [newBrowser(), uniqueEmail()];
      const { id } = (await browser.signUp(email, rest)).data.user;
      return { ...browser, email, id, mail: await system.mailTo(email) };
    },
    async whileStopped(work) {
      await web.stop();
      try {
        return await work();
      } finally {
        web = await startWeb(system.runtime);
      }
    },
  };
}
