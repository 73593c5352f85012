import { join } from "node:path";
import { expect, test } from "vitest";
import { insertBudget, updateWindows } from "../../test/support/budgets.ts";
import { hostApp, stranger } from "../../test/support/callers.ts";
import { otherConnection } from "../../test/support/database.ts";
import { scratchFolder } from "../../test/support/files.ts";
import { systemForFile, uniqueEmail } from "../../test/support/system.ts";
import { addressKeyOf, inboxKeyOf, parseAddress } from "../base/address.ts";

const system = await systemForFile({
  POSTPROOF_LIMIT_MAIL_PER_ADDRESS: "2/1h",
  POSTPROOF_LIMIT_MAIL_PER_INBOX: "3/1h",
  POSTPROOF_LIMIT_REQUEST_PER_IP: "1/1h",
  POSTPROOF_LIMIT_CONFIRM_PER_IP: "1/1h",
});

async function answers(emails, more = {}) {
  const results = [];
  for (const email of emails) results.push(await system.request(email, more));
  return results.map(({ outcome, budget }) => budget ?? outcome);
}

test.each([
  ["Ana+1+2@example.test", "ana@example.test", true],
  ["a.n.a+x@googlemail.com", "ana@gmail.com", true],
  ["a.na@example.test", "ana@example.test", false],
  ["+1@example.test", "+2@example.test", false],
])("%s and %s are one inbox: %s", (one, other, same) => {
  expect(inboxKeyOf("default", one) === inboxKeyOf("default", other)).toBe(same);
});

test("the spellings of one inbox are counted together, apart for callers without a key", async () => {
  const emails = [1, 2, 3, 4].map((tag) => `ana+${tag}@example.test`);
  expect(await answers(emails, { caller: stranger() })).toEqual([
    ...Array(3).fill("accepted"),
    "mail_per_inbox_without_key",
  ]);
  expect(await answers(emails)).toEqual([...Array(3).fill("accepted"), "mail_per_inbox_with_key"]);
});

test("a success gives back what its own verification spent, and no more", async () => {
  const { email } = await system.mailed({ externalId: "pending" });
  for (const number of [2, 3, 4, 5]) {
    await system.request(email);
    const { token } = await system.mailTo(email, number);
    expect(await system.confirm({ token })).toMatchObject({ outcome: "verified" });
  }
  expect(await answers([email, email])).toEqual(["accepted", "mail_per_address_with_key"]);
});

test("a window that opened later gets nothing back", async () => {
  const { email, token } = await system.mailed({ externalId: "early" });
  await system.sql(updateWindows({ resetsAt: "now()" }, "subject = $1"), [
    addressKeyOf("default", parseAddress(email)),
  ]);
  await answers([email, email]);
  await system.confirm({ token });
  expect(await answers([email])).toEqual(["mail_per_address_with_key"]);
});

test("a call with a key that names its client is held to the budgets per IP address", async () => {
  const caller = hostApp({ ipDigest: "one network" });
  expect(await answers([uniqueEmail(), uniqueEmail()], { caller })).toEqual(["accepted", "request_per_ip"]);
  const { token } = await system.mailed();
  expect(await system.confirm({ token: "made up", caller })).toMatchObject({ reason: "malformed" });
  expect(await system.confirm({ token, caller })).toMatchObject({ budget: "confirm_per_ip" });
  expect(await system.confirm({ token })).toMatchObject({ outcome: "verified" });
});

test("a resend to a domain that has been denied since sends nothing", async () => {
  const { requestId } = await system.mailed();
  const list = join(scratchFolder({ list: "example.test" }), "list");
  const { operations } = await system.addRuntime({ POSTPROOF_DENIED_DOMAINS_FILE: list });
  expect(await operations.resend({ requestId, caller: hostApp() })).toMatchObject({
    outcome: "domain_not_allowed",
  });
  expect(await system.story(requestId)).toHaveLength(1);
});

test("a request that races another process for a new window counts what that one spent", async () => {
  const email = uniqueEmail();
  const rival = await otherConnection(system);
  await rival.query("begin");
  await rival.query(insertBudget("mail_per_address_with_key", 3600, 2), [
    addressKeyOf("default", parseAddress(email)),
  ]);
  const racing = answers([email]);
  const waiting =
    "select from pg_stat_activity where datname = current_database() and wait_event = 'transactionid'";
  await expect.poll(() => system.sql(waiting)).toHaveLength(1);
  await rival.query("commit");
  expect(await racing).toEqual(["mail_per_address_with_key"]);
});

test("processes that race for one inbox get no more than its budget together", async () => {
  const runtimes = [system.runtime, await system.addRuntime(), await system.addRuntime()];
  for (const inbox of ["ines", "jon", "kai", "lea", "max"]) {
    const results = await Promise.all(
      [...runtimes, ...runtimes].map((own, tag) => system.request(`${inbox}+${tag}@example.test`, {}, own)),
    );
    expect(results.filter(({ outcome }) => outcome === "accepted")).toHaveLength(3);
  }
});

test("a success of a tagged spelling gives back to its inbox, and leaves the plain address's own count", async () => {
  const plain = uniqueEmail();
  const [first, second] = ["+1@", "+2@"].map((tag) => plain.replace("@", tag));
  await answers([plain, plain, first]);
  await system.confirm({ token: (await system.mailTo(first)).token });
  expect(await answers([plain, second, second])).toEqual([
    "mail_per_address_with_key",
    "accepted",
    "mail_per_inbox_with_key",
  ]);
});
