import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { lookOf, pagesForFile } from "../support/pages.ts";

const { system, url, visit, expire, mailed } = await pagesForFile();

describe("a link", () => {
  test("is small, scriptless and private, and its page holds neither token nor address", async () => {
    const { token, email } = await mailed();
    const page = await visit(`/v/${token}`);
    expect(Buffer.byteLength(page.text)).toBeLessThan(30_000);
    for (const part of [token, email, "<script"]) expect(page.text).not.toContain(part);
    const privacy = { "cache-control": "no-store", "referrer-policy": "no-referrer" };
    expect(page.headers).toMatchObject({ ...privacy, "x-frame-options": "DENY" });
    expect(page.headers["content-security-policy"]).toMatch(
      /^default-src 'none'; style-src 'sha256-[^']+'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'$/,
    );
    expect(await visit(`/v/${token}`, {})).toMatchObject({ status: 303, headers: privacy });
  });

  test("works with whatever a mail client or a tracker adds, and no log holds it", async () => {
    const { token } = await mailed();
    const tail = fc.array(fc.constantFrom(..."., ) ] / % %E3%80%82 %3E %20 ?utm=1 & ' %zz".split(" ")), {
      maxLength: 4,
    });
    const opens = async (parts) =>
      (await visit(`/v/${token}${parts.join("")}`)).title === "Confirm your email address";
    await fc.assert(fc.asyncProperty(tail, opens), { seed: 3, numRuns: 60 });
    for (const path of [`/v/${token}%zz`, `/x/${token}%zz`]) await fetch(url + path, { method: "PUT" });
    expect(system.logs.join("\n")).not.toContain(token);
  });

  test("that is dead looks the same whatever the cause, and a page speaks of a new one only where there is one", async () => {
    const [expired, cancelled] = await Promise.all([mailed({ locale: "de" }), mailed()]);
    await Promise.all([expire(expired.attemptId), system.cancel(cancelled.requestId)]);
    const paths = [expired.token, cancelled.token, "0".repeat(40), expired.token.slice(0, 20), ""].map(
      (token) => `/v/${token}`,
    );
    for (const [alike, fields, title] of [
      [paths, undefined, "This link is invalid or has expired"],
      [paths, {}, "This link is invalid or has expired"],
      [paths.slice(1), { intent: "resend" }, "This link cannot be renewed"],
    ]) {
      const [first, ...others] = await Promise.all(alike.map((path) => visit(path, fields)));
      expect(first.title).toBe(title);
      for (const other of others) expect(lookOf(other)).toEqual(lookOf(first));
    }
    expect((await visit(paths[0], { intent: "resend" })).headers.location).toMatch(/^\/r\/req_/);
    expect(await system.story(expired.requestId)).toHaveLength(2);
    expect(await system.story(cancelled.requestId)).toHaveLength(1);
  });

  test.each([
    ["6 days", 303, 2],
    ["8 days", 410, 1],
  ])("that expired %s ago answers a renewal with %d, and has %d mails", async (ago, status, mails) => {
    const { token, attemptId, requestId } = await mailed();
    await system.sql(
      "update postproof.verification_attempts set expires_at = now() - $2::interval where id = $1",
      [attemptId, ago],
    );
    expect((await visit(`/v/${token}`, { intent: "resend" })).status).toBe(status);
    expect(await system.story(requestId)).toHaveLength(mails);
  });
});
