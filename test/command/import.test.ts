import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hostApp } from "../support/callers.ts";
import { runCommand } from "../support/command.ts";
import { scratchFolder } from "../support/files.ts";
import { systemForFile } from "../support/system.ts";

const system = await systemForFile({ POSTPROOF_APPS: "blog", BLOG__MAIL_FROM: "blog@acme.example" });
const userOf = (externalId, app = "default") =>
  system.runtime.operations.readUser({ caller: hostApp({ app }), externalId });

function importFile(kind, content, ...options) {
  const path = join(scratchFolder(), "export.csv");
  writeFileSync(path, content);
  return runCommand([kind, "import", path, ...options], system.environment);
}

test("users are imported around bad rows and later proofs, once, and no address is printed", async () => {
  const proven = await system.mailed({ externalId: "3" });
  await system.confirm({ token: proven.token });
  const file = `Our users\n\nUser ID;Email;Verified at\n1;ana@example.test;13.02.2024\n2;bo@@example.test;\n3;cy@example.test;2020-01-01\n4;di@example.test;\n`;

  const dry = await importFile("users", file, "--dry-run");
  expect(dry.stdout).toMatch(/^To import: 2\nBad rows: 1\nKept another address: 1\nThis was a dry run/);
  expect(await userOf("1")).toBeUndefined();

  const { code, stdout, stderr } = await importFile("users", file);
  expect(code).toBe(1);
  expect(stdout).toBe(
    "Imported: 2\nBad rows: 1\nKept another address: 1\nRows without a date count as verified now: 1\n",
  );
  expect(stderr).toMatch(/Line 5: email is not an email address\nLine 6: the user keeps/);
  expect(stderr).not.toContain("example.test");
  expect(await userOf("1")).toMatchObject({
    email: "ana@example.test",
    verifiedAt: new Date("2024-02-13"),
    source: "imported",
  });
  expect(await userOf("3")).toMatchObject({ email: proven.email, source: "proven" });

  const users = () => system.sql("select * from postproof.users order by id");
  const before = await users();
  expect((await importFile("users", file)).stdout).toMatch(/^Imported: 0\n.*Already there: 2/s);
  expect(await users()).toEqual(before);
  expect(await system.sql("select from postproof.audit_log where action = 'users.import'")).toHaveLength(2);
});

test("--app takes the users to that app alone", async () => {
  const file = "user_id,email\n9,eli@example.test\n";
  expect(await importFile("users", file, "--app", "shop")).toMatchObject({
    code: 1,
    stderr: "--app is one of default, blog.\n",
  });
  expect((await importFile("users", file, "--app", "blog")).code).toBe(0);
  expect(await userOf("9", "blog")).toMatchObject({ email: "eli@example.test" });
  expect(await userOf("9")).toBeUndefined();
});

test("a reason that is a server's reply suppresses only a mailbox that does not exist", async () => {
  const file = `email,reason
gone@example.test,"550 5.1.1 <gone@example.test>: user unknown"
full@example.test,452 4.2.2 over quota
blocked@example.test,554 5.7.1 Client host blocked using a block list`;
  const { stdout, stderr } = await importFile("suppressions", file, "--dry-run");
  expect(stdout).toMatch(/^To import: 1\nBad rows: 2/);
  expect(stderr.match(/Line \d/g)).toEqual(["Line 3", "Line 4"]);
});

test("an imported suppression withholds mail for its reason's days", async () => {
  const file =
    "Email Address,Reason\nDead@example.test,HardBounce\nangry@example.test,COMPLAINT\nbored@example.test,unsubscribe\n";
  const days = () =>
    system.sql(
      "select reason, round(date_part('epoch', expires_at - created_at) / 86400) as days from postproof.suppressions order by 1",
    );
  expect((await importFile("suppressions", file, "--dry-run")).stdout).toMatch(/^To import: 2\nBad rows: 1/);
  expect(await days()).toEqual([]);
  expect((await importFile("suppressions", file)).stdout).toBe("Imported: 2\nBad rows: 1\n");
  expect((await importFile("suppressions", file, "--days", "30")).stdout).toBe(
    "Imported: 1\nBad rows: 1\nAlready there: 1\n",
  );
  expect((await importFile("suppressions", file)).stdout).toMatch(/^Imported: 0/);
  expect(await days()).toEqual([
    { reason: "complaint", days: 90 },
    { reason: "mailbox_unknown", days: 30 },
  ]);

  await system.attemptOnce((await system.request("dead@example.test")).requestId, { status: "failed" });
  expect(system.mailsTo("dead@example.test")).toEqual([]);
});
