import { expect, onTestFinished, test } from "vitest";
import { failOver, startReplica, startServer } from "../../chaos/rig/cluster.ts";
import { mountDisk } from "../../chaos/rig/disk.ts";
import { startProxy } from "../../chaos/rig/proxy.ts";
import { migrate } from "../../lib/db/migrate.ts";
import { systemWithHostApp } from "../support/host-app.ts";
import { systemForTest, uniqueEmail } from "../support/system.ts";

async function untilTheEnd(starting) {
  const part = await starting;
  onTestFinished(part.stop);
  return part;
}

const readiness = (system) =>
  system.runtime.checkReady().then(
    () => "ready",
    (error) => error.message,
  );

test("web and worker follow the address to a promoted replica, though the old primary still answers", async () => {
  const primary = await untilTheEnd(startServer());
  await migrate(primary.url);
  const replica = await untilTheEnd(startReplica(primary));
  await primary.set({ synchronous_standby_names: "replica" });
  const address = await untilTheEnd(startProxy(primary.url));
  const { system, app } = await systemWithHostApp({ DATABASE_URL: address.url });
  const [mailed, waiting, later] = [uniqueEmail(), uniqueEmail(), uniqueEmail()];
  await system.request(mailed);
  const { token } = await system.mailTo(mailed);
  system.relay.setFault(waiting, { kind: "defer" });
  await system.request(waiting);

  await failOver(primary, replica);
  await expect.poll(() => readiness(system)).toContain("read-only");
  // Each place of the pool gets a connection to the old primary.
  await Promise.all(Array.from({ length: 10 }, () => system.sql("select pg_sleep(0.1)").catch(() => {})));
  system.relay.setFault(waiting, undefined);
  address.moveTo(replica.url);

  await expect.poll(() => readiness(system)).toBe("ready");
  await expect
    .poll(() => system.request(later, { idempotencyKey: "once" }))
    .toMatchObject({ outcome: "accepted" });
  await Promise.all([system.mailTo(waiting), system.mailTo(later)]);
  expect(await system.confirm({ token })).toMatchObject({ outcome: "verified" });
  expect(await app.event()).toMatchObject({ type: "verification.verified" });
  const listeners = "select from pg_stat_activity where query = 'show transaction_read_only'";
  await expect.poll(() => replica.query(listeners)).not.toEqual([]);
});

test("they follow it too when the old server falls silent and closes nothing", async () => {
  const { environment } = await systemForTest({}, { worker: false });
  const oldWay = await startProxy(environment.DATABASE_URL);
  const address = await untilTheEnd(startProxy(oldWay.url));
  onTestFinished(oldWay.stop);
  const system = await systemForTest({ DATABASE_URL: address.url });
  await Promise.all(Array.from({ length: 10 }, () => system.sql("select pg_sleep(0.1)")));

  oldWay.stall(true);
  address.moveTo(environment.DATABASE_URL);
  await expect.poll(() => readiness(system)).toBe("ready");
  // One silent connection has condemned the others, so no call has to find that out for itself.
  await Promise.all(Array.from({ length: 10 }, () => system.mailed()));
});

test("a full disk is not ready, even before a write has failed", async ({ skip }) => {
  const disk = (await mountDisk(150)) ?? skip("only root can mount a small disk");
  onTestFinished(disk.stop);
  const server = await untilTheEnd(startServer(disk.folder));
  await migrate(server.url);
  const system = await systemForTest({ DATABASE_URL: server.url }, { worker: false });
  expect(await readiness(system)).toBe("ready");

  await disk.fill();
  await expect.poll(() => readiness(system)).toContain("the disk is full");
  await expect(system.request(uniqueEmail())).rejects.toThrow("the disk is full");
  await disk.free();
  await expect.poll(() => readiness(system)).toBe("ready");
  expect(await system.request(uniqueEmail())).toMatchObject({ outcome: "accepted" });
});
