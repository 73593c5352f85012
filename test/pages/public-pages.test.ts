import * as fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { expireNow } from "../../cli/local/expire-now.ts";
import { findAttempts } from "../../lib/history/attempts.ts";
import { listen } from "../../lib/http/listen.ts";
import { MIN_CALLS_AT_WORK } from "../../server/calls-at-work.ts";
import { createFront } from "../../server/front.ts";
import { stranger } from "../support/callers.ts";
import { systemForFile, uniqueEmail } from "../support/system.ts";
import { addWeb } from "../support/web.ts";

const system = await systemForFile({
  POSTPROOF_PUBLIC_REQUESTS: "true",
  POSTPROOF_TRUSTED_PROXIES: "127.0.0.1",
  POSTPROOF_REDIRECT_ORIGINS: "https://app.acme.example",
  POSTPROOF_LIMIT_REQUEST_PER_IP: "10/1h",
});
const { url, api } = await addWeb(system);

let callers = 0;
const newCaller = () => ({ "x-forwarded-for": `10.0.${++callers >> 8}.${callers & 255}` });

/** With `fields`, posts them as a form. Each visit is another caller's, unless `headers` says otherwise. */
async function visit(path, fields = undefined, headers = {}) {
  const response = await fetch(url + path, {
    ...(fields && { method: "POST", body: new URLSearchParams(fields) }),
    headers: { ...newCaller(), ...headers },
    redirect: "manual",
  });
  // Spans part a long address, where it may wrap.
  const text = (await response.text()).replaceAll(/<\/?span[^>]*>/g, "");
  const [title, reference] = [/<h1>(.*)<\/h1>/, /<code[^>]*>(.*)<\/code>/].map(
    (part) => part.exec(text)?.[1],
  );
  return { status: response.status, headers: Object.fromEntries(response.headers), text, title, reference };
}

/** All of an answer that is not the visit's own. */
const lookOf = ({ status, headers, text, reference }) => ({
  status,
  headers: { ...headers, date: "", "x-correlation-id": "" },
  text: text.replaceAll(reference, ""),
});

/** A waiting page once its attempt has `status`, without what is its request's own. */
async function lookOnce(path, email, status) {
  await system.attemptOnce(path.slice("/r/".length), { status });
  return lookOf(await visit(path))
    .text.replaceAll(email, "")
    .replace(/[0-9a-f]{32}/g, "");
}

const { mailed } = system;
const expire = (id) => expireNow(system.runtime.db, id);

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

test("the pages of a change say that it is confirmed only while its address stands", async () => {
  const redirectUrl = "https://app.acme.example/done";
  const { token, requestId } = await system.mailed({ externalId: "moving", purpose: "change", redirectUrl });
  expect((await visit(`/v/${token}`)).title).toBe("Confirm your new email address");
  await system.confirm({ token });
  expect((await visit(`/v/${token}`)).text).toContain("Your new email address is confirmed");

  await api("PUT", "/users/moving", { email: uniqueEmail() });
  const [link, waiting] = await Promise.all(
    [`/v/${token}`, `/r/${requestId}`].map((path) => visit(path, undefined, { accept: "text/html" })),
  );
  for (const { title } of [link, waiting]) expect(title).toBe("This request is no longer open");
  expect(waiting.headers.refresh).toBe(`0; url=${redirectUrl}?request_id=${requestId}`);
});

test("the reference of each page finds the attempt", async () => {
  const { attemptId: id, token, requestId } = await mailed();
  const pages = [
    await visit(`/v/${token}`),
    await visit(`/r/${requestId}`),
    await visit(`/r/${requestId}`, { code: "1" }),
  ];
  await expire(id);
  pages.push(await visit(`/v/${token}`), await visit(`/v/${token}`, {}), await visit(`/r/${requestId}`));
  for (const { reference } of pages) {
    const { attempts } = await findAttempts(
      system.runtime,
      { app: "default" },
      { by: "correlationId", value: reference },
    );
    expect(attempts.map((attempt) => attempt.id)).toEqual([id]);
  }
});

test("each form, submitted five times at once, makes one attempt", async () => {
  async function submitFiveTimes(path, fields) {
    const [, key] = /name="key" value="([^"]+)"/.exec((await visit(path)).text);
    const answers = await Promise.all(Array.from({ length: 5 }, () => visit(path, { ...fields, key })));
    expect(new Set(answers.map(({ headers }) => headers.location)).size).toBe(1);
    return answers[0].headers.location;
  }
  const email = uniqueEmail();
  const path = await submitFiveTimes("/", { email });
  const requestId = path.slice("/r/".length);
  const { id } = await system.attemptOnce(requestId, { status: "sent" });
  await expire(id);
  await submitFiveTimes(`/v/${(await system.mailTo(email)).token}`, { intent: "resend" });
  await submitFiveTimes(path, { intent: "resend" });
  expect((await api("POST", "/attempts/search", { email })).body.attempts).toHaveLength(3);
});

describe("the form", () => {
  test("answers alike for a new, a pending and a verified address", async () => {
    const [pending, verified] = await Promise.all([mailed(), mailed()]);
    await system.confirm({ token: verified.token });
    const looks = [];
    for (const email of [uniqueEmail(), pending.email, verified.email]) {
      const { headers } = await visit("/", { email });
      looks.push(await lookOnce(headers.location, email, "sent"));
    }
    expect(looks[0]).toContain("Check your inbox");
    expect(new Set(looks).size).toBe(1);
  });

  test("answers alike for a refused and a suppressed address", async () => {
    const email = uniqueEmail();
    system.relay.setFault(email, { kind: "reject" });
    const submit = async () => lookOnce((await visit("/", { email })).headers.location, email, "failed");
    const [refused, suppressed] = [await submit(), await submit()];
    expect(refused).toContain("We could not deliver");
    expect(suppressed).toBe(refused);
  });

  test.each([
    ["", "Enter your email address."],
    ["jo.example.test", "The address needs an @"],
    ["jo@example", "enter a full domain"],
    ["a@example.test, b@example.test", "Enter only one address."],
    ["jo＠example.test", "look-alike character"],
    ['"><script>alert(1)</script>', "Enter the address alone"],
  ])("refuses %j in plain words, and the refusal can be found", async (email, advice) => {
    const page = await visit("/", { email });
    expect(page).toMatchObject({ status: 422, text: expect.stringContaining(advice) });
    expect(page.text).not.toContain("<script>");
    const { body } = await api("GET", `/attempts?correlation_id=${page.reference}`);
    expect(body).toMatchObject({ attempts: [], refusals: [{ reason: "invalid_input" }] });
  });

  test("shares the API's budget per caller, and keeps the address for the next try", async () => {
    const caller = newCaller();
    for (let calls = 0; calls < 5; calls++) {
      await visit("/", { email: "" }, caller);
      await api("POST", "/verifications", {}, { key: null, headers: caller });
    }
    const page = await visit("/", { email: "jo@example.test" }, caller);
    expect(page).toMatchObject({
      status: 429,
      title: "Too many tries",
      text: expect.stringMatching(/in 60 minutes.*value="jo@example.test"/s),
    });
    expect(Number(page.headers["retry-after"])).toBeGreaterThan(3000);
  });

  test.each([
    [{ "sec-fetch-site": "cross-site", origin: "null" }, 403],
    [{ origin: "https://elsewhere.example" }, 403],
    [{ "sec-fetch-site": "same-site", origin: "https://app.acme.example" }, 303],
    [{ "sec-fetch-site": "same-origin", origin: "null" }, 303],
    [{ origin: url }, 303],
  ])("posted with %j gets %d", async (headers, status) => {
    expect((await visit("/", { email: uniqueEmail() }, headers)).status).toBe(status);
  });

  test("refuses a body over the limit with a page", async () => {
    const page = await visit("/", { email: "a".repeat(70_000) });
    expect(page).toMatchObject({ status: 413, title: "This form could not be accepted" });
  });

  test("hands its locale on to the waiting page and the mail", async () => {
    const email = uniqueEmail();
    const { headers } = await visit("/?locale=pt_BR", { email }, { "accept-language": "fr" });
    expect((await visit(headers.location)).headers["content-language"]).toBe("pt-BR");
    expect((await system.mailTo(email)).headers.get("content-language")).toBe("pt-BR");
  });
});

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

test.each([
  "/r",
  "/r/req_cut",
  `/r/req_${"0".repeat(32)}`,
  "/no/such/page",
  "/assets/none.js",
  "/50%",
  "/r/%zz",
])("%s gets a page with a way on", async (path) => {
  const page = await visit(path);
  expect(page).toMatchObject({ status: 404, title: "Page not found" });
  expect(page.text).toContain('href="https://app.acme.example');
});

test("a person who is turned away under overload gets a page", async () => {
  const gate = Promise.withResolvers();
  const answerLate = (_request, response) => gate.promise.then(() => response.end());
  const { port, stop } = await listen("127.0.0.1", 0, createFront(system.runtime, answerLate));
  const open = async (path) =>
    (await fetch(`http://127.0.0.1:${port}${path}`, { headers: { accept: "text/html" } })).text();
  const held = Array.from({ length: 3 * MIN_CALLS_AT_WORK }, () => open("/held"));
  onTestFinished(async () => {
    gate.resolve();
    await Promise.all(held);
    await stop();
  });
  await expect.poll(() => open("/v/cut")).toContain("<h1>Temporarily unavailable</h1>");
});
