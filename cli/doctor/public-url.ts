import { randomUUID } from "node:crypto";
import { isLoopback } from "../../lib/base/loopback.ts";
import { describeError, rootCause } from "../../lib/base/redact.ts";
import { type Settings, TRUSTS_NOBODY } from "../../lib/config/settings.ts";
import { type Finding, fault, ok, warning } from "./finding.ts";

const TIMEOUT_MS = 10_000;

async function checkAnswer({ defaultApp: { PUBLIC_URL }, HOST, PORT }: Settings): Promise<Finding> {
  const route = `Start postproof web, and make ${PUBLIC_URL} lead to it (${HOST}:${PORT}) with a valid certificate and no redirect.`;
  const id = `doctor-${randomUUID()}`;
  try {
    const { status, headers, body } = await fetch(`${PUBLIC_URL}/readyz`, {
      headers: { "x-correlation-id": id },
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await body?.cancel();
    if (headers.get("x-correlation-id") !== id) {
      return fault(`${PUBLIC_URL} answers ${status}, but not from Postproof.`, route);
    }
    if (status === 200) return ok(`${PUBLIC_URL} leads to Postproof.`);
    return fault(
      `Postproof at ${PUBLIC_URL} is not ready (${status}).`,
      "Check that process's DATABASE_URL and its log.",
    );
  } catch (error) {
    const cause = describeError(error).message || (rootCause(error) as { code?: string }).code;
    return fault(`${PUBLIC_URL} does not answer (${cause}).`, route);
  }
}

/** What the settings alone say about the way from a person's browser to Postproof. */
export function judgePublicUrl({
  defaultApp: { PUBLIC_URL },
  POSTPROOF_TRUSTED_PROXIES: trusts,
}: Settings): Finding[] {
  const { protocol, hostname } = new URL(PUBLIC_URL);
  const findings: Finding[] = [];
  if (isLoopback(hostname)) {
    findings.push(
      warning(
        "Links work on this machine alone.",
        "For production, set PUBLIC_URL to a public https origin.",
      ),
    );
  } else if (protocol === "http:") {
    findings.push(
      fault(
        "Links and keys travel in clear text.",
        "Put a proxy with TLS in front, and use https in PUBLIC_URL.",
      ),
    );
  }
  // Postproof speaks no TLS itself, so there is a proxy.
  if (protocol === "https:" && trusts === TRUSTS_NOBODY) {
    findings.push(
      warning(
        "No proxy is trusted, so all callers share the budgets of the proxy's address.",
        "Set POSTPROOF_TRUSTED_PROXIES to the proxy's address, such as 127.0.0.1.",
      ),
    );
  }
  return findings;
}

export const checkPublicUrl = async (settings: Settings) => [
  await checkAnswer(settings),
  ...judgePublicUrl(settings),
];
