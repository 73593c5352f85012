import { startInbox } from "../cli/local/inbox/start.ts";
import { createKit, expect, startPostproof, test } from "../lib/testing/index.ts";

const breaksAt = (waiting, where, words) =>
  expect(waiting).rejects.toMatchObject({ where, message: expect.stringMatching(words) });

test("mail is found by address or user ID alone, and a resend's is the next", async ({ postproof }) => {
  const waiting = postproof.waitForMail({ user_id: postproof.userId });
  const { request_id } = await postproof.request({}, { correlationId: "the-app" });
  const first = await waiting;
  const next = postproof.waitForMail(postproof.email.toUpperCase());
  await postproof.client.resend(request_id);
  const second = await next;
  expect([first.attempt.attempt_number, second.attempt.attempt_number]).toEqual([1, 2]);
  expect(second.link).not.toBe(first.link);
  await breaksAt(postproof.expectExactlyOneMail(), "unexpected-mail", /2 arrived/);
});

test("an address with a past gives only this test's mail", async ({ postproof }) => {
  const earlier = await postproof.waitForMail(await postproof.request());
  const later = createKit({ since: new Date(earlier.attempt.outbox.sent_at) });
  await later.expectNoMailQueued(postproof.email);
  const { request_id } = await later.request({ email: postproof.email });
  await breaksAt(later.expectNoMailQueued(postproof.email), "unexpected-mail", /1 queued/);
  expect((await later.waitForMail(postproof.email)).attempt.request_id).toBe(request_id);
});

test("an app that asks twice is caught at the outbox", async ({ postproof }) => {
  const { request_id } = await postproof.request();
  await postproof.request();
  expect((await postproof.expectQueued()).request_id).toBe(request_id);
  await breaksAt(postproof.expectNoMailQueued(), "unexpected-mail", /1 queued/);
});

test("a refusal that the test expected does not fail its next wait", async ({ postproof }) => {
  await postproof.request({ expires_in: 0 }).catch(() => {});
  expect(await postproof.expectNoMailQueued()).toMatchObject([{ reason: "invalid_input" }]);
  const waiting = postproof.waitForMail();
  await postproof.request();
  expect((await waiting).to).toEqual([postproof.email]);
});

test("a mail says what it lacks", async ({ postproof }) => {
  const mail = await postproof.waitForMail(await postproof.request({ method: "code" }));
  expect(mail.code).toMatch(/^\d{6}$/);
  expect(() => mail.link).toThrow("carries no link");
});

test("a link expires on request", async ({ postproof }) => {
  const mail = await postproof.waitForMail(await postproof.request());
  await postproof.expire();
  await expect(postproof.client.confirm({ token: mail.token })).rejects.toMatchObject({
    problem: { reason: "expired" },
  });
});

test("a stalled address holds up no other, and goes on when cleared", async ({ postproof }) => {
  await postproof.setFault({ kind: "stall" });
  await postproof.request();
  const stalled = await postproof.waitForEvent("delivery.claimed");
  await postproof.waitForMail(await postproof.request({ email: postproof.newEmail(), user_id: null }));
  await breaksAt(createKit({ timeoutMs: 0 }).waitForMail(stalled), "relay-stalled", /has not answered/);
  await postproof.clearFault();
  await postproof.expectExactlyOneMail();
});

test("a drop after the final dot shows as a second copy", async ({ postproof }) => {
  await postproof.setFault({ kind: "drop", times: 1 });
  await postproof.request();
  await postproof.waitForMail();
  await breaksAt(postproof.expectExactlyOneMail(), "unexpected-mail", /2 arrived.*delivery\.uncertain/s);
});

test("a wrong fault is refused with its cause", async ({ postproof }) => {
  await expect(postproof.setFault({ kind: "defer", reply: "550 No" })).rejects.toThrow(/451 Try later/);
});

test("never requested", async () => {
  await breaksAt(createKit({ timeoutMs: 0 }).waitForMail(), "never-requested", /POSTPROOF_URL/);
});

test.describe("a break is named as soon as it is known", () => {
  // Far past the test's own limit: a helper that waited for its deadline would fail the test.
  test.use({ postproofOptions: { timeoutMs: 3_600_000 } });

  test("refused", async ({ postproof }) => {
    await postproof.request({ redirect_url: "https://elsewhere.example.test/" }).catch(() => {});
    await breaksAt(postproof.waitForMail(), "refused", /redirect_url/);
  });

  for (const [kind, reply] of [
    ["reject", /550/],
    ["defer", /451/],
  ]) {
    test(`the relay's ${kind}`, async ({ postproof }) => {
      await postproof.setFault({ kind });
      await postproof.request();
      await breaksAt(postproof.waitForMail(), "relay-refused", reply);
      expect(await postproof.timeline()).not.toContain(postproof.email);
    });
  }

  test("cancelled before it left", async ({ postproof }) => {
    await postproof.setFault({ kind: "defer", times: 100 });
    const { request_id } = await postproof.request();
    await postproof.waitForEvent("delivery.retried");
    await postproof.client.cancel(request_id);
    await breaksAt(postproof.waitForMail(), "ended", /Cancelled/);
  });

  test("no worker, then a relay that is down", async ({ postproofOptions }) => {
    const stack = await startPostproof();
    try {
      const kit = createKit({ ...postproofOptions, env: stack.env });
      await kit.stopWorker();
      await kit.request();
      const attempt = await kit.expectQueued();
      await breaksAt(kit.waitForMail(attempt), "no-worker", /No worker running/);
      await kit.setOutage("down");
      await kit.startWorker();
      await breaksAt(kit.waitForMail(attempt), "relay-refused", /Relay down/);
      await kit.setOutage();
      await kit.expectExactlyOneMail();
    } finally {
      await stack.stop();
    }
    for (const line of stack.logs) expect(() => JSON.parse(line), line).not.toThrow();
  });

  test("sent, but not to this inbox", async ({ postproofOptions }) => {
    const other = await startInbox();
    const kit = createKit({ ...postproofOptions, env: { ...process.env, MAILPIT_URL: other.url } });
    await kit.request();
    await breaksAt(kit.waitForMail(), "not-in-inbox", /SMTP_URL/).finally(other.stop);
  });
});
