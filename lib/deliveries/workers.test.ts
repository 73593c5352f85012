import { expect, test } from "vitest";
import { systemForTest, uniqueEmail } from "../../test/support/system.ts";
import { readBacklog } from "./backlog.ts";
import { liveWorkers } from "./workers.ts";

test("the backlog, the live workers and the diagnosis follow a worker's life", async () => {
  const system = await systemForTest({}, { worker: false });
  const { db } = system.runtime;
  const { requestId } = await system.request(uniqueEmail());
  expect(await liveWorkers(db)).toEqual([]);
  expect(await readBacklog(db)).toEqual({ depth: 1, oldestSeconds: expect.toSatisfy((age) => age > 0) });
  expect((await system.story(requestId))[0].diagnosis.code).toBe("no_worker");

  const worker = await system.addWorker();
  expect(await liveWorkers(db)).toMatchObject([{ connections: 10 }]);
  await system.attemptOnce(requestId, { diagnosis: { code: "accepted_not_opened" } });
  expect(await readBacklog(db)).toEqual({ depth: 0, oldestSeconds: 0 });

  await worker.stop();
  expect(await liveWorkers(db)).toEqual([]);
});

test("a worker that died without a word stops counting", async () => {
  const { sql, runtime } = await systemForTest({}, { worker: false });
  await sql(`insert into postproof.workers (id, host, connections, seen_at)
    values (gen_random_uuid(), 'gone', 1, now() - interval '11 seconds')`);
  expect(await liveWorkers(runtime.db)).toEqual([]);
});
