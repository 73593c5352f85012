import { expect, onTestFinished, test } from "vitest";
import { findAttempts } from "../../lib/history/attempts.ts";
import { listen } from "../../lib/http/listen.ts";
import { MIN_CALLS_AT_WORK } from "../../server/calls-at-work.ts";
import { createFront } from "../../server/front.ts";
import { pagesForFile } from "../support/pages.ts";
import { uniqueEmail } from "../support/system.ts";

const { system, api, visit, expire, mailed } = await pagesForFile();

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
