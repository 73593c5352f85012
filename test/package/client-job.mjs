// What the client must do on every runtime. It uses the web's own globals alone, and gives what it saw.
import { createClient, PostproofError, verifyWebhook } from "@postproof/client";

export async function clientJob({ url, requestId, code, webhook }) {
  const client = createClient({ url });
  const refusal = await client.status(`req_${"0".repeat(32)}`).catch((error) => error);
  await client.confirm({ request_id: requestId, code }, { signal: new AbortController().signal });
  return {
    status: (await client.status(requestId)).status,
    refusal: refusal instanceof PostproofError && refusal.code,
    event: verifyWebhook(webhook.body, new Headers(webhook.headers), webhook.secret).type,
  };
}
