import { createClient, verifyWebhook } from "postproof/client";

const postproof = createClient({ url: process.env.POSTPROOF_URL, apiKey: process.env.POSTPROOF_API_KEY });

export async function askToVerify(user, email) {
  const { request_id } = await postproof.request({
    email,
    user_id: user.id,
    redirect_url: `${process.env.APP_URL}/verified`,
  });
  return Response.redirect(`${process.env.POSTPROOF_URL}/r/${request_id}`, 303);
}

// GET /verified. `user` is that of your own session, if there is one.
export async function onReturn(user) {
  if (user) user.verifiedEmail = (await postproof.user(user.id)).email;
  return new Response(user?.verifiedEmail ? "Welcome." : "Sign in to go on.");
}

// POST /webhooks/postproof
export async function onWebhook(request, users) {
  const event = verifyWebhook(await request.text(), request.headers, process.env.POSTPROOF_WEBHOOK_SECRET);
  const user = event.type === "verification.verified" && users.get(event.data.user_id);
  // Webhooks can repeat and overtake each other, so ask for the address that stands now.
  if (user) user.verifiedEmail = (await postproof.user(user.id)).email;
  return new Response(null, { status: 204 });
}
