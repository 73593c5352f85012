import { createHmac } from "node:crypto";

export const EXPECTED = { status: "verified", refusal: "not_found", event: "verification.verified" };

/** A mailed verification and a signed webhook, for `clientJob`. */
export async function clientInput(kit) {
  const { request_id: requestId } = await kit.request();
  const { code } = await kit.waitForMail();
  const [secret, time] = ["a secret that only this test uses", Math.floor(Date.now() / 1000)];
  const body = JSON.stringify({ type: EXPECTED.event, data: { email: "zoë@example.test" } });
  const signature = createHmac("sha256", secret).update(`1.${time}.${body}`).digest("base64");
  const headers = {
    "webhook-id": "1",
    "webhook-timestamp": String(time),
    "webhook-signature": `v1,${signature}`,
  };
  return { url: kit.url, requestId, code, webhook: { body, headers, secret: `whsec_${btoa(secret)}` } };
}
