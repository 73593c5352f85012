import { randomUUID } from "node:crypto";
import * as fc from "fast-check";
import { expect, test, vi } from "vitest";
import { expireNow } from "../../cli/local/expire-now.ts";
import { updateWindows } from "../../test/support/budgets.ts";
import { hostApp, stranger } from "../../test/support/callers.ts";
import { systemForFile, uniqueEmail } from "../../test/support/system.ts";
import { createActions } from "../admin/actions.ts";
import { parseAddress } from "../base/address.ts";
import { recordReports } from "../deliveries/record-reports.ts";
import { expireDue } from "../verifications/expire.ts";
import { search } from "./search/search.ts";
import { readStory } from "./story.ts";

const system = await systemForFile({
  POSTPROOF_LIMIT_CODE_PER_ADDRESS: "2/15m,20/24h",
  POSTPROOF_LIMIT_RESEND: "2/5m",
});
const { runtime } = system;
const actions = createActions(runtime);
const APPS = ["default"];

/** One person, and all that can happen to them. */
async function newPerson(purpose = "signup") {
  const email = uniqueEmail();
  const user = { externalId: randomUUID() };
  const setTo = (address) => () =>
    runtime.operations.setUser({ ...user, caller: hostApp(), address: parseAddress(address) });
  if (purpose !== "signup") await setTo(purpose === "change" ? uniqueEmail() : email)();
  const { requestId } = await system.request(email, { ...user, purpose });
  const mails = () => system.story(requestId);
  const newest = async () => (await mails()).at(-1);
  const settle = () =>
    vi.waitFor(async () => expect((await newest()).status).not.toMatch(/queued|sending/), {
      timeout: 30_000,
      interval: 10,
    });
  await settle();
  await system.mailTo(email);
  const { id } = await newest();
  const act = (name) => () =>
    actions[name]({ actor: "sam@acme.example", apps: APPS, attempt_id: id, reason: "7" });
  const report = (type, reason) => async () =>
    recordReports(runtime, [{ type, reason, attemptId: (await newest()).id, caller: stranger() }]);
  const open = (place) => () =>
    runtime.operations.openLink({ token: system.mailsTo(email).at(place).token, caller: stranger() });
  async function guess() {
    for (let time = 0; time < 3; time++)
      await system.confirm({
        requestId,
        code: String((Number(system.mailsTo(email)[0].code) + 1) % 1e6).padStart(6, "0"),
      });
  }
  const steps = {
    guess,
    openFirst: open(0),
    openLast: open(-1),
    resend: () => system.resend(requestId),
    complain: report("provider.complained"),
    bounce: report("provider.bounced", "mailbox_unknown"),
    expire: async () => expireNow(runtime.db, (await newest()).id),
    confirm: () => system.confirm({ token: system.mailsTo(email).at(-1).token }),
    refuseNext: () =>
      system.relay.setFault(email, { kind: "reject", reply: "550 5.1.1 No such user", times: 1 }),
    fillMailbox: () =>
      system.relay.setFault(email, { kind: "reject", reply: "552 5.2.2 Over quota", times: 1 }),
    setThis: setTo(email),
    setAnother: setTo(uniqueEmail()),
    supportResend: act("resend"),
    reset: act("resetBudgets"),
    lift: act("liftSuppression"),
    cancel: act("cancel"),
  };
  return {
    email,
    user,
    requestId,
    story: () => readStory(runtime, APPS, id),
    async go(...names) {
      const results = [];
      for (const name of names) {
        results.push(await steps[name]());
        await settle();
      }
      return results.at(-1);
    },
  };
}

const STEP_OF = {
  supportResend: "support.resent",
  reset: "budgets.reset",
  lift: "support.unsuppressed",
  cancel: "support.cancelled",
};

/** Each claim of the diagnosis, against the timeline and the cards that stand beside it. */
function expectNoContradiction({ diagnosis, timeline, suppression, verification, attempts, user }) {
  const { code, title, explanation, next_step, reply } = diagnosis;
  const lastAt = (what) => timeline.findLastIndex(({ type, reason }) => type === what || reason === what);
  const has = (what) => lastAt(what) >= 0;
  expect(code === "verified").toBe(has("token.consumed"));
  expect(code === "cancelled").toBe(verification.state === "cancelled");
  if (/address (is|already counts as) verified/.test(reply)) expect(user.has_this_address).toBe(true);
  if (verification.purpose === "reverify")
    expect(reply).not.toMatch(/address you entered|address is verified/);
  if (/start again/.test(reply)) expect(has("support.cancelled")).toBe(true);
  if (/another (one|address)/i.test(explanation)) expect(user.has_this_address).toBe(false);
  if (/never opened|Nobody has opened/.test(title + explanation))
    expect([has("link.opened"), has("token.rejected")]).toEqual([false, false]);
  if (code === "opened_not_confirmed")
    expect([has("link.opened"), attempts.at(-1).status]).toEqual([
      true,
      expect.not.stringMatching(/expired/),
    ]);
  if (code === "wrong_codes") expect(has("wrong_code") || has("code_budget_spent")).toBe(true);
  if (code === "budget_spent") expect(lastAt("code_budget_spent")).toBeGreaterThan(lastAt("budgets.reset"));
  if (/lift/.test(next_step)) expect(suppression).not.toBeNull();
  if (/resend(?! would)/i.test(next_step) && !/lift/.test(next_step))
    expect([suppression, verification.state]).toEqual([null, "open"]);
  if (/does not exist/.test(reply))
    expect(lastAt("mailbox_unknown")).toBeGreaterThan(
      Math.max(lastAt("attempt.created"), lastAt("support.unsuppressed")),
    );
}

test("no diagnosis contradicts its timeline, and each action that is done adds its step", async () => {
  const name = fc.constantFrom(
    "guess",
    "openFirst",
    "openLast",
    "resend",
    "complain",
    "bounce",
    "expire",
    "refuseNext",
    "fillMailbox",
    "supportResend",
    "reset",
    "lift",
  );
  const history = fc.tuple(
    fc.array(name, { minLength: 3, maxLength: 7 }),
    fc.shuffledSubarray(["confirm", "cancel", "setThis", "setAnother"], { minLength: 1, maxLength: 2 }),
    fc.constantFrom("signup", "change", "reverify"),
  );
  const [seen, contradictions] = [new Set(), []];
  await Promise.all(
    (await fc.sample(history, { seed: 17, numRuns: 40 })).map(async ([names, endings, purpose]) => {
      const person = await newPerson(purpose);
      const done = [];
      for (const one of [...names, ...endings, "reset"]) {
        const result = await person.go(one);
        if (STEP_OF[one] && result.outcome === "done") done.push(STEP_OF[one]);
        const story = await person.story();
        seen.add(story.diagnosis.title);
        try {
          expectNoContradiction(story);
          expect(
            story.timeline.map(({ type }) => type).filter((type) => Object.values(STEP_OF).includes(type)),
          ).toEqual(done);
        } catch (cause) {
          return contradictions.push(
            `“${story.diagnosis.title}” at ${one} of ${purpose}: ${names},${endings}: ${cause.message}`,
          );
        }
      }
    }),
  );
  expect(contradictions).toEqual([]);
  expect(seen.size).toBeGreaterThan(9);
});

test.each([
  ["guess", "Budget spent"],
  ["guess reset", "Wrong codes"],
  ["openFirst resend", "Opened but not confirmed"],
  ["openFirst expire resend", "Accepted, and not yet opened"],
  ["setThis", "Set by the host app"],
  ["confirm setAnother", "Verified, and since changed"],
  ["complain", "Reported as spam"],
  ["bounce resend lift", "No longer suppressed"],
  ["bounce lift supportResend", "Accepted but never opened"],
])("after %s, the first mail's story says: %s", async (names, title) => {
  const person = await newPerson();
  await person.go(...names.split(" "));
  expect((await person.story()).diagnosis.title).toBe(title);
});

test("a budget is no longer called spent once the window that was full has ended", async () => {
  const person = await newPerson();
  await person.go("guess");
  await system.sql(updateWindows({ resetsAt: "now()" }, "seconds = 900"));
  expect((await person.story()).diagnosis.code).toBe("wrong_codes");
});

test("support is told that no mail would leave for a suppressed address", async () => {
  expect(await (await newPerson()).go("complain", "supportResend")).toEqual({ outcome: "suppressed" });
});

test("an old reference tells of the person's new request", async () => {
  const person = await newPerson();
  await person.go("expire");
  await system.request(person.email, person.user);
  await system.confirm({ token: (await system.mailTo(person.email, 2)).token });
  expect((await person.story()).diagnosis.code).toBe("verified");
});

test.each([
  ["reverify", "live"],
  ["reverify", "expired"],
  ["change", "live"],
])("a reverify that a confirmed %s ends, while %s, is said to be replaced", async (purpose, age) => {
  const person = await newPerson("reverify");
  if (age === "expired") {
    await person.go("expire");
    await expireDue(runtime);
  }
  const isChange = purpose === "change";
  const email = isChange ? uniqueEmail() : person.email;
  await system.request(email, { ...person.user, purpose, action: "Delete the workspace Oak" });
  await system.confirm({ token: (await system.mailTo(email, isChange ? 1 : 2)).token });
  const { diagnosis, attempts } = await person.story();
  expect(attempts[0].status).toBe(age === "expired" ? "expired" : "revoked");
  expect(diagnosis).toMatchObject({ code: "replaced", title: "Replaced by another request" });
  expect(diagnosis.explanation.includes("another address")).toBe(isChange);
});

test("a request that an older one has ended is not said to be superseded by a newer mail", async () => {
  const person = await newPerson();
  const { requestId } = await system.request(person.email, person.user);
  await system.mailTo(person.email, 2);
  await system.confirm({ token: system.mailsTo(person.email)[0].token });
  const [{ id }] = await system.story(requestId);
  expect((await readStory(runtime, APPS, id)).attempts[0].diagnosis).toMatchObject({
    code: "superseded",
    title: "Verified by another request",
  });
});

test.each(["confirm", "reset"])("a refused resend leads until %s", async (name) => {
  const person = await newPerson();
  await person.go("resend", "resend");
  await system.resend(person.requestId, { caller: hostApp() });
  const leads = async () => (await search(runtime, APPS, { q: person.email })).refusal_leads;
  expect(await leads()).toBe(true);
  await person.go(name);
  expect(await leads()).toBe(false);
});
