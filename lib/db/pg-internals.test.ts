import pg from "pg";
import { expect, inject, onTestFinished, test } from "vitest";
import { backendKeyOf, socketOf } from "./pg-internals.ts";

async function connect() {
  const client = new pg.Client(inject("postgresUrl"));
  client.on("error", () => {});
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

test("the backend's key names the server's process", async () => {
  const client = await connect();
  const { rows } = await client.query("select pg_backend_pid() as pid");
  expect(backendKeyOf(client)).toEqual({ processId: rows[0].pid, secretKey: expect.any(Number) });
});

test("the socket is the one that statements travel on", async () => {
  const client = await connect();
  socketOf(client).cork();
  const answer = client.query("select 1");
  expect(socketOf(client).writableLength).toBeGreaterThan(0);
  socketOf(client).destroy();
  await expect(answer).rejects.toThrow("Connection terminated");
});
