import { once } from "node:events";
import { connect, createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { runCommand } from "../support/command.ts";
import { systemForTest } from "../support/system.ts";

test("a worker that loses its database at the last step of its start ends, so that it can be started again", async () => {
  const { environment } = await systemForTest({}, { worker: false });
  const url = new URL(environment.DATABASE_URL);
  const { port, hostname } = url;
  const proxy = createServer((client) => {
    const database = connect(Number(port), hostname).on("error", () => {});
    client.on("error", () => {}).on("close", () => database.destroy());
    client.on("data", (bytes) => (/listen "/i.test(bytes) ? client.destroy() : database.write(bytes)));
    database.pipe(client);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  url.host = `127.0.0.1:${proxy.address().port}`;
  expect((await runCommand(["worker"], { ...environment, DATABASE_URL: url.href })).code).toBe(1);
});
