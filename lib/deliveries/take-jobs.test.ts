import { expect, test } from "vitest";
import { requestMany } from "../../test/support/delivery.ts";
import { systemForTest } from "../../test/support/system.ts";
import { claimMail } from "./claim.ts";

test("bulk mail keeps one claim in ten while fresh mail fills every other", async () => {
  const system = await systemForTest({}, { worker: false });
  await requestMany(system, 5, { bulk: true });
  await requestMany(system, 25);
  const claims = [];
  for (let turn = 0; turn < 20; turn++) {
    claims.push(
      ...(await claimMail(system.runtime, { app: "default", route: "default", free: 1, background: 1, turn }))
        .claims,
    );
  }
  expect([claims.length, claims.filter((claim) => claim.bulk).length]).toEqual([20, 2]);
});
