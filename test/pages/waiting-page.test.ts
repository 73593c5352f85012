import { describe, expect, test } from "vitest";
import { stranger } from "../support/callers.ts";
import { pagesForFile } from "../support/pages.ts";
import { uniqueEmail } from "../support/system.ts";

const { system, api, visit, expire, mailed } = await pagesForFile();

describe("the waiting page", () => {
  test("has no code field where the mail has no code", async () => {
    const { requestId } = await mailed({ method: "link" });
    expect((await visit(`/r/${requestId}`)).text).not.toContain("one-time-code");
  });

  test("takes a code in another script's digits", async () => {
    const { requestId, code } = await mailed();
    const arabic = code.replace(/\d/g, (digit) => "٠١٢٣٤٥٦٧٨٩"[digit]);
    expect((await visit(`/r/${requestId}`, { code: arabic })).status).toBe(303);
    expect((await system.status(requestId)).status).toBe("verified");
  });

  test("takes the first mail's code when the form was sent twice, and the first page says so", async () => {
    const first = await mailed({ caller: stranger() });
    const { location } = (await visit("/", { email: first.email })).headers;
    expect((await visit(location, { code: first.code })).status).toBe(303);
    const pages = await Promise.all([location, `/r/${first.requestId}`].map((path) => visit(path)));
    expect(pages.map(({ title }) => title)).toEqual(["Email verified", "This address is confirmed"]);
    // It was this very mail's code that did it.
    expect((await visit(`/v/${first.token}`)).text).toContain("It was confirmed through another request.");
  });

  test("gives the address away only while it is pending, and takes no proof back", async () => {
    const [expired, verified] = await Promise.all([mailed({ caller: stranger() }), mailed()]);
    await Promise.all([expire(expired.attemptId), system.confirm({ token: verified.token })]);
    for (const fields of [undefined, { intent: "correct" }]) {
      expect((await visit(`/r/${expired.requestId}`, fields)).text).not.toContain(expired.email);
    }
    expect(await system.status(expired.requestId)).toMatchObject({ resendable: false });
    expect((await visit(`/r/${verified.requestId}`, { intent: "correct" })).status).toBe(303);
    expect((await system.status(verified.requestId)).status).toBe("verified");
  });

  test("of a reverify neither shows the address nor lets it be called wrong", async () => {
    const { email, token } = await mailed({ externalId: "returning" });
    await system.confirm({ token });
    const { body } = await api("POST", "/verifications", { user_id: "returning", purpose: "reverify" });
    for (const fields of [undefined, { intent: "correct" }]) {
      const { text } = await visit(`/r/${body.request_id}`, fields);
      expect(text).toContain("p***@example.test");
      for (const part of [email, "Wrong address?"]) expect(text).not.toContain(part);
    }
    expect((await system.status(body.request_id)).status).toBe("pending");
  });

  test("says that mail is on its way before any has left, and reloads without a script", async () => {
    const email = uniqueEmail();
    system.relay.setFault(email, { kind: "stall" });
    const { requestId } = await system.request(email);
    // So that it does not count as delayed, however slow the machine is.
    await system.sql(
      "update postproof.verification_attempts set created_at = now() + interval '1 hour' where request_id = $1",
      [requestId],
    );
    const { text } = await visit(`/r/${requestId}`);
    expect(text).toMatch(/<noscript><meta http-equiv="refresh".*on its way/s);
    expect(text).not.toMatch(/We sent|spam folder/);
    system.relay.setFault(email);
    await system.attemptOnce(requestId, { status: "sent" });
    expect((await visit(`/r/${requestId}`)).text).not.toContain('http-equiv="refresh"');
  });

  test.each([
    ["link", true],
    ["both", false],
    ["code", false],
  ])("a delayed mail's page reloads only where that empties no code field: %s", async (method, reloads) => {
    const email = uniqueEmail();
    system.relay.setFault(email, { kind: "defer" });
    const { requestId } = await system.request(email, { method });
    await expect.poll(async () => (await system.status(requestId)).mail).toBe("delayed");
    const { text } = await visit(`/r/${requestId}`);
    expect(text.includes('http-equiv="refresh"')).toBe(reloads);
    expect(text).toMatch(/<noscript><p class="links"><a href="">/);
    system.relay.setFault(email);
  });

  test("says how long to wait once the resends are spent", async () => {
    const { requestId } = await mailed();
    for (let resends = 0; resends < 3; resends++) await visit(`/r/${requestId}`, { intent: "resend" });
    const page = await visit(`/r/${requestId}`, { intent: "resend" });
    expect(page).toMatchObject({
      status: 429,
      text: expect.stringMatching(/You can send it again in \d minutes/),
    });
  });

  test("is the same through Next's router as without it", async () => {
    const { requestId } = await mailed();
    const [direct, routed] = await Promise.all(
      [requestId, requestId.replace("_", "%5F")].map((id) => visit(`/r/${id}`)),
    );
    const withoutKey = ({ text }) => text.replace(/[0-9a-f]{32}/g, "");
    expect(withoutKey(routed)).toBe(withoutKey(direct));
    expect(routed.headers["content-security-policy"]).toBe(direct.headers["content-security-policy"]);
    expect(routed.headers["cache-control"]).toBe("no-store");
  });
});
