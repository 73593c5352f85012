import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { administer } from "../../test/support/administer.ts";
import { startPostgres } from "./postgres.ts";

test("a cluster in a private folder is durable, local and UTF-8, and keeps its data", async () => {
  const parent = await mkdtemp(join(tmpdir(), "postproof with spaces-"));
  const folder = join(parent, "postgres");
  const first = await startPostgres({ folder });
  await administer(first.url, "create table kept as select 'zoë' as name");
  await first.stop();
  await expect(administer(first.url, "select 1")).rejects.toThrow(/ECONNREFUSED/);

  const second = await startPostgres({ folder });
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
