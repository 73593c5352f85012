import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { administer } from "../../test/support/administer.ts";
import { startPostgres } from "./postgres.ts";

test("a cluster in a private folder is durable, local and UTF-8, and is reopened once its last server has stopped", async () => {
  const parent = await mkdtemp(join(tmpdir(), "postproof with spaces-"));
  const folder = join(parent, "postgres");
  const first = await startPostgres({ folder });
  await administer(first.url, "create table kept as select 'zoë' as name");
  const said = vi.spyOn(console, "error");
  const starting = startPostgres({ folder });
  const waiting = expect.poll(() => said.mock.calls.join()).toContain("Waiting for PostgreSQL");
  await Promise.race([starting, waiting]).finally(first.stop);
  await expect(administer(first.url, "select 1")).rejects.toThrow(/ECONNREFUSED/);

  const second = await starting;
  onTestFinished(async () => {
    await second.stop();
    for (const path of [await realpath(folder), parent]) await rm(path, { recursive: true });
  });
  const settings = ["fsync", "synchronous_commit", "listen_addresses", "server_encoding"];
  const columns = settings.map((name) => `current_setting('${name}') as ${name}`);
  expect(await administer(second.url, `select name, ${columns} from kept`)).toEqual([
    {
      name: "zoë",
      fsync: "on",
      synchronous_commit: "on",
      listen_addresses: "127.0.0.1",
      server_encoding: "UTF8",
    },
  ]);
});
