import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { stranger } from "../../test/support/callers.ts";
import { NO_BUDGETS, systemForFile, uniqueEmail } from "../../test/support/system.ts";
import { parseAddress } from "../base/address.ts";
import { MAX_CODES_PER_GUESS } from "./candidates.ts";

const system = await systemForFile({ ...NO_BUDGETS, POSTPROOF_LIMIT_CODE_PER_ADDRESS: "3/1h" });
const statusOf = async ({ requestId }) => (await system.status(requestId)).status;

async function mailed(email, more = {}) {
  const { requestId } = await system.request(email, more);
  await system.attemptOnce(requestId, { status: "sent" });
  return { requestId, code: system.mailsTo(email).at(-1).code };
}

describe("a code without a request ID", () => {
  test("proves the verification that sent it, whichever user asked for the address", async () => {
    const [email, ana, ben] = [uniqueEmail(), randomUUID(), randomUUID()];
    const [first, second] = [
      await mailed(email, { externalId: ana }),
      await mailed(email, { externalId: ben }),
    ];
    const guess = { address: parseAddress(email.toUpperCase()), code: first.code };
    expect(await system.confirm(guess)).toMatchObject({ outcome: "verified", externalId: ana });
    expect(await system.confirm(guess)).toMatchObject({ reason: "used" });
    expect(await statusOf(second)).toBe("pending");
    expect(await system.confirm({ externalId: ben, code: second.code })).toMatchObject({
      outcome: "verified",
    });
    expect(await system.confirm({ externalId: randomUUID(), code: second.code })).toMatchObject({
      reason: "unknown",
    });
  });

  test("counts for a reverify only where that purpose is named", async () => {
    const [email, externalId] = [uniqueEmail(), randomUUID()];
    await system.confirm(await mailed(email, { externalId }));
    const { code } = await mailed(email, { externalId, purpose: "reverify" });
    expect(await system.confirm({ externalId, code })).toMatchObject({ reason: "wrong_code" });
    expect(await system.confirm({ externalId, code, purpose: "reverify" })).toMatchObject({
      outcome: "verified",
    });
  });

  test("is one guess at the address, however it is named", async () => {
    const [email, externalId] = [uniqueEmail(), randomUUID()];
    await mailed(email, { externalId, action: "Another" });
    const { requestId, code } = await mailed(email, { externalId });
    const names = [{ externalId }, { address: parseAddress(email) }, { requestId }];
    const wrong = String((Number(code) + 1) % 1e6).padStart(6, "0");
    for (const name of names)
      expect(await system.confirm({ ...name, code: wrong })).toMatchObject({ reason: "wrong_code" });
    for (const name of names)
      expect(await system.confirm({ ...name, code })).toMatchObject({ outcome: "rate_limited" });
  });
});

test("a success gives back its own try, and no wrong one", async () => {
  const email = uniqueEmail();
  const ask = () => mailed(email, { externalId: randomUUID() });
  const waiting = await ask();
  const wrong = { ...waiting, code: String((Number(waiting.code) + 1) % 1e6).padStart(6, "0") };
  await system.confirm(wrong);
  for (const _ of [1, 2]) {
    const together = [await ask(), await ask()];
    expect(await Promise.all(together.map((one) => system.confirm(one)))).toMatchObject([
      { outcome: "verified" },
      { outcome: "verified" },
    ]);
  }
  for (const outcome of ["rejected", "rejected", "rate_limited"])
    expect(await system.confirm(wrong)).toMatchObject({ outcome });
});

describe("the code of another request", () => {
  test("proves only the request in which it was typed", async () => {
    const email = uniqueEmail();
    const [planted, own] = [
      await mailed(email, { caller: stranger() }),
      await mailed(email, { caller: stranger() }),
    ];
    const typed = { requestId: own.requestId, code: planted.code };
    expect(await system.confirm(typed)).toMatchObject({
      outcome: "verified",
      target: { requestId: own.requestId },
    });
    expect([await statusOf(planted), await statusOf(own)]).toEqual(["expired", "verified"]);
    expect(await system.confirm(typed)).toMatchObject({ reason: "used" });
    expect(await system.confirm(planted)).toMatchObject({ reason: "revoked" });
  });

  test.each([
    [{ metadata: { b: 2, a: 1 } }, "verified"],
    [{ metadata: { a: 1 } }, "rejected"],
    [{ purpose: "change" }, "rejected"],
    [{ action: "Join Oak" }, "rejected"],
    [{ caller: stranger() }, "rejected"],
    [{ externalId: "another" }, "rejected"],
    [{ method: "link" }, "rejected"],
  ])("in one that differs by %j is %s", async (difference, outcome) => {
    const [email, asked] = [uniqueEmail(), { externalId: randomUUID(), metadata: { a: 1, b: 2 } }];
    const { code } = await mailed(email, asked);
    const { requestId } = await mailed(email, { ...asked, ...difference });
    expect(await system.confirm({ requestId, code })).toMatchObject({ outcome });
  });
});

test.each(["requestId", "externalId", "address"])(
  "a guess by %s meets only the newest live codes",
  async (by) => {
    const [email, externalId, mails] = [uniqueEmail(), randomUUID(), []];
    while (mails.length <= MAX_CODES_PER_GUESS) mails.push(await mailed(email, { externalId }));
    const name = {
      [by]: { requestId: mails.at(-1).requestId, externalId, address: parseAddress(email) }[by],
    };
    expect(await system.confirm({ ...name, code: mails[0].code })).toMatchObject({ reason: "wrong_code" });
    expect(await system.confirm({ ...name, code: mails[1].code })).toMatchObject({ outcome: "verified" });
  },
);
