import { expect, test } from "vitest";
import { expireNow } from "../../../cli/local/expire-now.ts";
import { systemForFile, uniqueEmail } from "../../../test/support/system.ts";

const system = await systemForFile();
const diagnosisOf = async ({ requestId }) => (await system.story(requestId))[0].diagnosis.code;

test.each([
  ["the same address", (email) => email, "superseded"],
  ["another address", uniqueEmail, "replaced"],
])("an expired mail, after the user has proven %s by a new request", async (externalId, next, code) => {
  const first = await system.mailed({ externalId });
  await expireNow(system.runtime.db, first.attemptId);
  await system.attemptOnce(first.requestId, { status: "expired" });
  const email = next(first.email);
  await system.attemptOnce((await system.request(email, { externalId })).requestId, { status: "sent" });
  await system.confirm({ token: system.mailsTo(email).at(-1).token });
  expect(await diagnosisOf(first)).toBe(code);
});

test("a code with too few digits is a wrong code, and no sign that nobody tried one", async () => {
  const mail = await system.mailed();
  await system.confirm({ requestId: mail.requestId, code: mail.code.slice(2) });
  expect(await diagnosisOf(mail)).toBe("wrong_codes");
});
