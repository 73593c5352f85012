import { expect, onTestFinished, test } from "vitest";
import { startProxy } from "../chaos/rig/proxy.ts";
import { createKey } from "../lib/api-keys/keys.ts";
import { administer } from "./support/administer.ts";
import { startCommand } from "./support/command.ts";
import { systemWithHostApp } from "./support/host-app.ts";
import { systemForTest, uniqueEmail } from "./support/system.ts";

/** `postproof serve` as a process, with a network to its database that the test can break. */
async function serveBehindProxy() {
  const system = await systemForTest({}, { worker: false });
  const network = await startProxy(system.environment.DATABASE_URL);
  onTestFinished(network.stop);
  const command = startCommand(["serve"], { ...system.environment, DATABASE_URL: network.url });
  const url = `http://127.0.0.1:${(await command.logged("web started")).port}`;
  await command.logged("worker started");
  const headers = { authorization: `Bearer ${await createKey(system.runtime.db, "tests")}` };
  const post = (path, body) =>
    fetch(`${url}/api/v1${path}`, { method: "POST", headers, body: JSON.stringify(body) });
  return { system, network, command, url, post };
}

const allowConnections = (system, allowed) => {
  const url = new URL(system.environment.DATABASE_URL);
  const name = url.pathname.slice(1);
  url.pathname = "/postgres";
  return administer(url.href, `alter database ${name} allow_connections ${allowed}`);
};

const OUTAGES = {
  "turns connections away": {
    begin: ({ system, network }) => allowConnections(system, false).then(network.cut),
    end: ({ system }) => allowConnections(system, true),
  },
  "does not answer": {
    begin: ({ network }) => network.stall(true),
    end: ({ network }) => network.stall(false),
  },
};

test.each(Object.entries(OUTAGES))(
  "while the database %s calls get a 503, and then all comes back",
  async (_, outage) => {
    const rig = await serveBehindProxy();
    const { system, url, post } = rig;
    const [before, after] = [uniqueEmail(), uniqueEmail()];
    const { request_id } = await (await post("/verifications", { email: before })).json();
    const { token } = await system.mailTo(before);

    await outage.begin(rig);
    const answers = await Promise.all([
      post("/verifications", { email: uniqueEmail() }),
      post("/verifications/batch", { items: [{ email: uniqueEmail() }] }),
      post(`/verifications/${request_id}/resend`),
      post("/attempts/search", { email: before }),
      ...[`/api/v1/verifications/${request_id}`, `/r/${request_id}`, `/v/${token}`, "/readyz"].map((path) =>
        fetch(url + path),
      ),
    ]);
    expect(answers.map(({ status, headers }) => [status, headers.has("retry-after")])).toEqual(
      answers.map(() => [503, true]),
    );
    expect((await fetch(`${url}/healthz`)).status).toBe(200);

    await outage.end(rig);
    await expect.poll(async () => (await fetch(`${url}/readyz`)).status).toBe(200);
    await expect.poll(async () => (await post("/verifications", { email: after })).status).toBe(202);
    await system.mailTo(after);
    await expect.poll(async () => (await post("/verifications/confirm", { token })).status).toBe(200);
  },
);

test("SIGTERM ends a process whose database does not answer", async () => {
  const { network, command, url } = await serveBehindProxy();
  network.stall(true);
  expect((await fetch(`${url}/readyz`)).status).toBe(503);
  expect((await command.stop()).code).toBe(0);
});

test("no transaction stays open while the relay or the host app keeps a worker waiting", async () => {
  const { app, system } = await systemWithHostApp();
  const hanging = Promise.withResolvers();
  app.answer = hanging.resolve;
  const [proven, stalled] = [uniqueEmail(), uniqueEmail()];
  await system.request(proven);
  await system.confirm({ token: (await system.mailTo(proven)).token });
  system.relay.setFault(stalled, { kind: "stall" });
  const { requestId } = await system.request(stalled);
  const response = await hanging.promise;
  await expect.poll(() => system.relay.tries(stalled)).toBe(1);

  const [{ now }] = await system.sql("select now()");
  const openSince = () =>
    system.sql("select from pg_stat_activity where datname = current_database() and xact_start < $1", [now]);
  await expect.poll(openSince).toEqual([]);
  // Had either try been inside a transaction, only that transaction's deadline could have ended it.
  response.end();
  system.relay.setFault(stalled, undefined);
  expect((await system.attemptOnce(requestId, { status: "sent" })).outbox.tries).toBe(1);
  await expect
    .poll(() => system.sql("select status, tries from postproof.webhook_outbox"))
    .toEqual([{ status: "sent", tries: 1 }]);
});
