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

test.each([true, false])(
  "bulk mail keeps to its share, and fresh mail goes first (caught up: %s)",
  async (isCaughtUp) => {
    const system = await systemForTest({}, { worker: false });
    const room = { app: "default", route: "default", free: 4, background: 2, isCaughtUp };
    async function claim() {
      const { claims, drained } = await claimMail(system.runtime, room);
      return { bulk: claims.filter(({ bulk }) => bulk).length, all: claims.length, drained };
    }
    await requestMany(system, 5, { bulk: true });
    await requestMany(system, 4);
    expect([await claim(), await claim(), await claim(), await claim()]).toEqual([
      { bulk: 0, all: 4, drained: false },
      { bulk: 2, all: 2, drained: false },
      { bulk: 2, all: 2, drained: false },
      { bulk: 1, all: 1, drained: true },
    ]);
  },
);
