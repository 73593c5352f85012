import { randomUUID } from "node:crypto";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { updateWindows } from "../../test/support/budgets.ts";
import { systemForFile } from "../../test/support/system.ts";
import { createAdmission } from "./admit.ts";

const system = await systemForFile({ POSTPROOF_LIMIT_REQUEST_PER_IP: "3/10m,7/24h" }, { worker: false });

const step = fc.oneof(fc.array(fc.constantFrom("a", "b"), { maxLength: 8 }), fc.constantFrom(600, 86_400));

test("calls are counted in every window or in none, however they fall into sets", async () => {
  const admit = createAdmission(system.runtime);
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 12, size: "max" }), async (steps) => {
      const run = randomUUID();
      const used = { a: { 600: 0, 86400: 0 }, b: { 600: 0, 86400: 0 } };
      for (const step of steps) {
        if (typeof step === "number") {
          await system.sql(updateWindows({ resetsAt: "now()" }, "seconds = $1"), [step]);
          for (const windows of Object.values(used)) windows[step] = 0;
          continue;
        }
        const answers = await Promise.all(
          step.map((name) => admit({ app: "default", kind: "request_per_ip", subject: run + name })),
        );
        const expected = step.map((name) => {
          if (used[name][86400] === 7) return 24;
          if (used[name][600] === 3) return 1;
          used[name][600]++;
          used[name][86400]++;
          return undefined;
        });
        expect(answers.map((answer) => answer && Math.ceil(answer.retryAfterSeconds / 3600))).toEqual(
          expected,
        );
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("processes with windows of other lengths keep each other's counts", async () => {
  const other = await system.addRuntime({ POSTPROOF_LIMIT_REQUEST_PER_IP: "100/1h" });
  const charge = { app: "default", kind: "request_per_ip", subject: randomUUID() };
  const answers = [];
  for (const runtime of [system.runtime, system.runtime, other, system.runtime])
    answers.push(await createAdmission(runtime)(charge));
  expect(answers).toMatchObject([undefined, undefined, undefined, { outcome: "rate_limited" }]);
});
