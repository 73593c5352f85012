import { expect, test } from "vitest";
import { expireNow } from "../../../cli/local/expire-now.ts";
import { systemForFile, systemForTest, uniqueEmail } from "../../../test/support/system.ts";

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

test.each([
  ["relay_tls", (own) => own.addWorker({ SMTP_URL: own.relay.url.replace("smtp:", "smtps:") })],
  ["worker_fault", (own) => own.addWorker({ POSTPROOF_SECRET: "a secret that the request never saw" })],
  ["address_unsupported", (own) => own.addWorker()],
  [
    "gave_up",
    async (own) => {
      await own.sql("update postproof.verification_attempts set created_at = now() - interval '5 hours'");
      await own.addWorker();
    },
  ],
])("%s is told apart", async (code, startWorker) => {
  const own = await systemForTest({}, { worker: false, relayOptions: { hideSMTPUTF8: true } });
  const { requestId } = await own.request("zoë@example.test");
  await startWorker(own);
  await own.attemptOnce(requestId, { diagnosis: { code } });
});
