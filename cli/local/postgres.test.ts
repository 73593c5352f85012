import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { startPostgres } from "./postgres.ts";

async function query(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

test("a cluster in a private folder is durable, local and UTF-8, and keeps its data", async () => {
  const parent = await mkdtemp(join(tmpdir(), "postproof with spaces-"));
  const folder = join(parent, "postgres");
  const first = await startPostgres({ folder });
  await query(first.url, "create table kept as select 'zoë' as name");
  await first.stop();
  await expect(query(first.url, "select 1")).rejects.toThrow(/ECONNREFUSED/);

  const second = await startPostgres({ folder });
  onTestFinished(async () => {
    await second.stop();
    for (const path of [await realpath(folder), parent]) await rm(path, { recursive: true });
  });
  const settings = ["fsync", "synchronous_commit", "listen_addresses", "server_encoding"];
  const columns = settings.map((name) => `current_setting('${name}') as ${name}`);
  expect(await query(second.url, `select name, ${columns} from kept`)).toEqual([
    {
      name: "zoë",
      fsync: "on",
      synchronous_commit: "on",
      listen_addresses: "127.0.0.1",
      server_encoding: "UTF8",
    },
  ]);
});
