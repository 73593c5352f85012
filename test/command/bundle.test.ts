import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startCommand } from "../support/command.ts";
import { scratchFolder } from "../support/files.ts";
import { startMailApi } from "../support/mail-apis/start.ts";
import { systemForTest, uniqueEmail } from "../support/system.ts";
import { held } from "../support/transport.ts";

test("the AWS library that is built into the command finds a machine's credentials", async () => {
  const system = await systemForTest({}, { worker: false });
  const api = held(await startMailApi("ses"));
  const [id, secret] = api.apiKey.split(":");
  const file = join(scratchFolder(), "credentials");
  writeFileSync(
    file,
    `[default]\naws_access_key_id = ${id}\naws_secret_access_key = ${secret}\naws_session_token = of-the-file\n`,
  );
  await system.request(uniqueEmail());
  startCommand(["worker"], {
    ...system.environment,
    SMTP_URL: "",
    ...api.settings(),
    POSTPROOF_MAIL_API_KEY: "",
    AWS_SHARED_CREDENTIALS_FILE: file,
    AWS_CONFIG_FILE: `${file}.none`,
    AWS_EC2_METADATA_DISABLED: "true",
  });
  await expect.poll(() => api.mails.map((mail) => mail.sessionToken)).toEqual(["of-the-file"]);
});
