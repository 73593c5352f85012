import aws4 from "aws4";
import { within } from "../../base/unavailable.ts";
import { retry } from "../http/api.ts";
import type { HttpCall } from "../http/client.ts";
import type { Outcome } from "../outcome.ts";
import { parseAccessKey } from "./settings.ts";

const REGION_IN_HOST = /\.([a-z]{2}(?:-[a-z]+)+-\d+)\./;
// They come from this machine or its region. No try can be cut off while it waits for them.
const CREDENTIALS_MS = 5000;

/** Finds credentials as every AWS tool does, and renews them before they expire. */
async function machineRole() {
  const { defaultProvider } = await import("@aws-sdk/credential-provider-node");
  return defaultProvider();
}

/** Signs calls with Signature Version 4, for the region that the URL names. */
export function createCallSigner(url: URL, apiKey: string) {
  const region = REGION_IN_HOST.exec(url.hostname)?.[1] ?? "us-east-1";
  const accessKey = parseAccessKey(apiKey);
  let role: ReturnType<typeof machineRole> | undefined;

  function credentialsOfRole() {
    role ??= machineRole();
    return within(
      CREDENTIALS_MS,
      role.then((provide) => provide()),
    );
  }

  return async (call: HttpCall): Promise<HttpCall | Outcome> => {
    const credentials = accessKey ?? (await credentialsOfRole().catch((error: Error) => error));
    if (credentials instanceof Error)
      return retry("relay_auth", `No AWS credentials: ${credentials.message}`);
    const { headers = {} } = aws4.sign({ ...call, host: url.host, service: "ses", region }, credentials);
    return {
      ...call,
      headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)])),
    };
  };
}
