import { Hono } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { csrf } from "hono/csrf";
import { createClient, PostproofError, verifyWebhook, WebhookError } from "postproof/client";
import { accountPage, signUpPage } from "./pages.js";

const postproof = createClient({ url: process.env.POSTPROOF_URL, apiKey: process.env.POSTPROOF_API_KEY });

// Stand-ins for the app's own database.
const users = new Map();
const sessions = new Map();
const userOf = (c) => users.get(sessions.get(getCookie(c, "session")));

export function createApp(appUrl) {
  const app = new Hono();

  app.get("/", (c) => c.html(userOf(c) ? accountPage(userOf(c)) : signUpPage()));

  app.post("/sign-up", csrf(), async (c) => {
    const { email } = await c.req.parseBody();
    const user = { id: crypto.randomUUID() };
    try {
      const { request_id } = await postproof.request({
        email,
        user_id: user.id,
        redirect_url: `${appUrl}/verified`,
      });
      const session = crypto.randomUUID();
      users.set(user.id, user);
      sessions.set(session, user.id);
      setCookie(c, "session", session, { httpOnly: true, sameSite: "Lax" });
      return c.redirect(`${process.env.POSTPROOF_URL}/r/${request_id}`, 303);
    } catch (error) {
      if (!(error instanceof PostproofError) || ![422, 429].includes(error.status)) throw error;
      return c.html(signUpPage(error.problem.detail), error.status);
    }
  });

  app.get("/verified", async (c) => {
    const user = userOf(c);
    const requestId = c.req.query("request_id");
    // A request ID signs nobody in: it counts only when it belongs to the user of this session.
    if (user && requestId) {
      const { status, user_id } = await postproof.status(requestId);
      if (status === "verified" && user_id === user.id) user.email = (await postproof.user(user.id)).email;
    }
    return c.redirect("/");
  });

  app.post("/webhooks/postproof", async (c) => {
    const event = verifyWebhook(await c.req.text(), c.req.raw.headers, process.env.POSTPROOF_WEBHOOK_SECRET);
    const user = users.get(event.data.user_id);
    // Webhooks can repeat and overtake each other, so ask for the address that stands now.
    if (user && event.type === "verification.verified") user.email = (await postproof.user(user.id)).email;
    if (user && event.type === "verification.undeliverable") user.undeliverable = true;
    return c.body(null, 204);
  });

  app.onError((error, c) => {
    if (error instanceof WebhookError) return c.text("Bad signature", 400);
    if (error instanceof PostproofError && error.status === 404) return c.redirect("/");
    console.error(error);
    return error.getResponse?.() ?? c.text("Something went wrong. Try again.", 500);
  });

  return app;
}
