import { expect, inject, onTestFinished, test } from "vitest";
import { checkDatabase } from "../../cli/doctor/database.ts";
import { migrate } from "../../lib/db/migrate.ts";
import { statements } from "../../lib/db/statement.ts";
import { administer } from "../support/administer.ts";
import { age } from "../support/age.ts";
import { signedIn } from "../support/console.ts";
import { createDatabase } from "../support/database.ts";
import { systemWithHostApp } from "../support/host-app.ts";
import { uniqueEmail } from "../support/system.ts";
import { addWeb } from "../support/web.ts";
import { documented } from "./programs.ts";

async function databaseWithTwoRoles() {
  const [owner, runtime] = ["owner", "runtime"].map((name) => `postproof_${name}_${process.pid}`);
  onTestFinished(() => administer(inject("postgresUrl"), `drop role ${owner}, ${runtime}`));
  const { url, drop } = await createDatabase({ empty: true });
  onTestFinished(drop);
  const name = new URL(url).pathname.slice(1);
  await administer(
    url,
    `create role ${owner} login password 'hunter2'; create role ${runtime} login password 'hunter2';
     grant create on database ${name} to ${owner}; revoke temporary on database ${name} from public`,
  );
  const [ownerUrl, DATABASE_URL] = [owner, runtime].map(
    (username) => Object.assign(new URL(url), { username, password: "hunter2" }).href,
  );
  await migrate(ownerUrl);
  await administer(ownerUrl, documented("production.md", { postproof_runtime: runtime }));
  return { ownerUrl, DATABASE_URL, runtime };
}

test("the documented role runs web, worker, console and purge, and is told of a grant that it loses", async () => {
  const { ownerUrl, DATABASE_URL, runtime } = await databaseWithTwoRoles();
  const { system, app } = await systemWithHostApp({ DATABASE_URL });
  const { url, api } = await addWeb(system);
  const email = uniqueEmail();
  const request = () => api("POST", "/verifications", { email });
  expect((await request()).status).toBe(202);
  const { token } = await system.mailTo(email);
  expect((await api("POST", "/verifications/confirm", { token })).status).toBe(200);
  await app.event();
  const admin = await signedIn(system, url, "admin");
  expect(await admin.isSignedIn()).toBe(true);
  expect((await fetch(`${url}/readyz`)).status).toBe(200);
  expect((await checkDatabase(DATABASE_URL)).database.map(({ level }) => level)).toEqual(["ok"]);

  // Planning a statement checks its grants.
  for (const { text, takes } of statements.filter(({ text }) => !/^(lock|set) /.test(text))) {
    await system.sql(
      `explain ${text}`,
      Object.keys(takes).map(() => null),
    );
  }
  await system.sql("select nextval('postproof.refusal_slots')");
  await expect(system.sql("drop table postproof.events")).rejects.toThrow("must be owner");

  await system.worker.stop();
  await age({ ...system, environment: { DATABASE_URL: ownerUrl } }, "31 days");
  await system.addWorker();
  await expect.poll(() => system.sql("select from postproof.verifications")).toEqual([]);
  expect(system.logs.filter((line) => !line.includes('"level":"info"'))).toEqual([]);

  await administer(ownerUrl, `revoke insert on postproof.email_outbox from ${runtime}`);
  const grant = `GRANT INSERT ON postproof.email_outbox TO ${runtime};`;
  expect((await request()).status).toBe(503);
  expect(JSON.parse(system.logs.find((line) => line.includes("call failed"))).error).toEqual({
    name: "Unavailable",
    message: `database: permission denied. As the owner, run: ${grant}`,
    at: [],
  });
  await expect(system.addRuntime()).rejects.toThrow(grant);
  await administer(ownerUrl, grant);
  expect((await request()).status).toBe(202);
});
