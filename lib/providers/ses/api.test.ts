import { generateKeyPairSync } from "node:crypto";
import { join } from "node:path";
import { dkimVerify } from "mailauth/lib/dkim/verify.js";
import { afterEach, expect, test, vi } from "vitest";
import { startRelay } from "../../../cli/local/relay.ts";
import { scratchFolder } from "../../../test/support/files.ts";
import { asSesDelivers } from "../../../test/support/mail-apis/ses.ts";
import { startMailApi } from "../../../test/support/mail-apis/start.ts";
import { held, transportForTest } from "../../../test/support/transport.ts";
import { createCallSigner } from "./sign.ts";

afterEach(() => vi.unstubAllEnvs());

/** Leaves the AWS library no source of credentials but `variables`: no file of this machine, and no metadata address. */
function onMachineWith(variables) {
  for (const name of Object.keys(process.env)) if (name.startsWith("AWS_")) vi.stubEnv(name, undefined);
  const absent = join(scratchFolder(), "absent");
  const closed = {
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_CONFIG_FILE: absent,
    AWS_SHARED_CREDENTIALS_FILE: absent,
  };
  for (const [name, value] of Object.entries({ ...closed, ...variables })) vi.stubEnv(name, value);
}

test("without a key it signs with the machine's credentials, and says so where there are none", async () => {
  const api = held(await startMailApi("ses"));
  const [AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY] = api.apiKey.split(":");
  onMachineWith({});
  const { send } = transportForTest({ ...api.settings(), POSTPROOF_MAIL_API_KEY: "" });
  expect(await send()).toMatchObject({
    reason: "relay_auth",
    detail: expect.stringContaining("No AWS credentials"),
  });
  onMachineWith({ AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN: "of-the-role" });
  expect(await send()).toMatchObject({ kind: "sent" });
  expect(api.mails[0].sessionToken).toBe("of-the-role");
});

test.each([
  ["email.eu-west-1.amazonaws.com", "eu-west-1"],
  ["email-fips.us-gov-west-1.amazonaws.com", "us-gov-west-1"],
  ["vpce-0a1b-2c3d.email.ap-south-1.vpce.amazonaws.com", "ap-south-1"],
])("a call to %s is signed for its region", async (host, region) => {
  const sign = createCallSigner(new URL(`https://${host}`), "ID:secret");
  const { headers } = await sign({ method: "GET", path: "/", headers: {} });
  expect(headers.Authorization).toContain(`/${region}/ses/aws4_request`);
});

test("a check finds a spent quota and a paused account", async () => {
  const api = held(await startMailApi("ses"));
  const { transport } = transportForTest(api.settings());
  for (const fault of ["quota", "account"]) {
    await api.setFault(fault);
    expect(await transport.check()).toMatchObject({ reason: `relay_${fault}` });
  }
});

test("an identity that is not verified is our sender, or else the sandbox", async () => {
  const api = held(await startMailApi("ses"));
  const { send } = transportForTest(api.settings());
  for (const [identity, reason] of [
    ["verify@acme.example", "sender_refused"],
    ["fay@example.test", "relay_account"],
  ]) {
    const message = `Email address is not verified. The following identities failed the check in region US-EAST-1: ${identity}`;
    await api.setFault({ answer: [400, { message }, { "x-amzn-errortype": "MessageRejected" }] });
    expect(await send()).toMatchObject({ kind: "retry", reason });
  }
});

test("our DKIM signature outlives what SES rewrites, over SMTP and over HTTPS", async () => {
  const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const folder = scratchFolder({ "key.pem": privateKey.export({ type: "pkcs8", format: "pem" }) });
  const signing = {
    POSTPROOF_MAIL_PROVIDER: "ses",
    POSTPROOF_SES_CONFIGURATION_SET: "verification",
    POSTPROOF_DKIM_KEY_FILE: join(folder, "key.pem"),
    POSTPROOF_DKIM_SELECTOR: "mail",
  };
  const api = held(await startMailApi("ses"));
  const relayed = [];
  const relay = held(await startRelay((mail) => relayed.push(mail)));
  await transportForTest({ ...signing, ...api.settings() }).send();
  await transportForTest({ ...signing, SMTP_URL: relay.url }).send();

  expect(api.mails[0].configurationSet).toBe("verification");
  const record = `v=DKIM1; p=${publicKey.export({ type: "spki", format: "der" }).toString("base64")}`;
  for (const { raw } of [api.mails[0], relayed[0]]) {
    const { results } = await dkimVerify(asSesDelivers(raw), { resolver: async () => [[record]] });
    expect(results.map(({ status }) => status.result)).toEqual(["pass"]);
  }
});
