import { expect, onTestFinished, test } from "vitest";
import { findPostgresBinaries } from "../../cli/local/postgres-binaries.ts";
import { run } from "../../cli/local/programs.ts";
import { createKey } from "../../lib/api-keys/keys.ts";
import { administer } from "../support/administer.ts";
import { hostApp } from "../support/callers.ts";
import { createDatabase } from "../support/database.ts";
import { scratchFolder } from "../support/files.ts";
import { systemForTest, uniqueEmail } from "../support/system.ts";
import { documented } from "./programs.ts";

test("the documented backup, taken with mail in flight, restores to a database where all of it goes on", async () => {
  const [cwd, PATH] = [scratchFolder(), `${await findPostgresBinaries()}:${process.env.PATH}`];
  const shell = (program, DATABASE_URL) =>
    run("sh", ["-ec", documented("operations.md", { [`${program} --`]: `${program} --` })], {
      cwd,
      env: { PATH, DATABASE_URL },
    });

  const lost = await systemForTest();
  await lost.sql("create table public.host_app (secret text)");
  const key = await createKey(lost.runtime.db, "shop");
  const [proven, mailed, claimed, waiting] = Array.from({ length: 4 }, uniqueEmail);
  await lost.request(proven, { externalId: "7" });
  await lost.confirm({ token: (await lost.mailTo(proven)).token });
  const first = await lost.request(mailed, { idempotencyKey: "once" });
  await lost.attemptOnce(first.requestId, { status: "sent" });
  lost.relay.setFault(claimed, { kind: "stall" });
  await lost.attemptOnce((await lost.request(claimed)).requestId, { status: "sending" });
  const stopping = lost.worker.stop();
  await lost.request(waiting);
  await shell("pg_dump", lost.environment.DATABASE_URL);
  lost.relay.setFault(claimed, undefined);
  await stopping;

  const { url, drop } = await createDatabase({ empty: true });
  onTestFinished(drop);
  await shell("pg_restore", url);
  expect(await administer(url, "select to_regclass('public.host_app') as table")).toEqual([{ table: null }]);
  const restored = await systemForTest({ DATABASE_URL: url });
  expect(await restored.runtime.operations.findApiKey(key)).toBeDefined();
  expect(await restored.runtime.operations.readUser({ caller: hostApp(), externalId: "7" })).toMatchObject({
    email: proven,
  });
  expect(await restored.request(mailed, { idempotencyKey: "once" })).toMatchObject({
    requestId: first.requestId,
  });

  const fresh = uniqueEmail();
  await restored.request(fresh);
  const again = await restored.mailTo(claimed);
  expect(again.messageId).toBe((await lost.mailTo(claimed)).messageId);
  for (const { token } of [
    await lost.mailTo(mailed),
    again,
    await restored.mailTo(waiting),
    await restored.mailTo(fresh),
  ]) {
    expect(await restored.confirm({ token })).toMatchObject({ outcome: "verified" });
  }
  expect(restored.mails).toHaveLength(3);
});
