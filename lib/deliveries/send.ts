import { setTimeout as sleep } from "node:timers/promises";
import { localPartOf } from "../base/address.ts";
import { scrub } from "../base/redact.ts";
import type { Route } from "../config/routes.ts";
import type { Settings } from "../config/settings.ts";
import type { createComposer } from "../mail/compose.ts";
import type { Outcome } from "../providers/outcome.ts";
import type { Transport, TryControl } from "../providers/transport.ts";
import { deriveProofs, tokenDigest } from "../verifications/proofs.ts";
import type { Claim } from "./claim.ts";

type Mailer = {
  settings: Settings;
  route: Route;
  transport: Transport;
  composer: ReturnType<typeof createComposer>;
};

/** One try of one mail. Its outcome is safe to store. */
export async function sendMail(
  { settings, route, transport, composer }: Mailer,
  claim: Claim,
  control: TryControl,
): Promise<Outcome> {
  const proofs = proofsOf(settings, claim);
  // In a rolling deploy, another worker may have the secret already.
  if (!proofs) return { kind: "retry", reason: "secret_missing" };

  const mail = composer.compose(
    {
      app: claim.app,
      outboxId: claim.outboxId,
      attemptId: claim.id,
      correlationId: claim.correlationId,
      to: claim.email,
      locale: claim.locale,
      purpose: claim.purpose,
      action: claim.action,
      maskedNewEmail: claim.maskedNewEmail,
      token: claim.method === "code" ? undefined : proofs.token,
      code: claim.method === "link" ? undefined : proofs.code,
      requestedAt: claim.requestedAt,
      lifetimeSeconds: claim.lifetimeSeconds,
    },
    route,
  );
  if (claim.notBefore) await sleep(Math.max(0, claim.notBefore - performance.now()));
  const outcome = await transport.send(mail, control);

  const secrets = [claim.action, localPartOf(claim.email), proofs.token, proofs.code];
  const detail = outcome.detail && scrub(outcome.detail, secrets);
  if (outcome.kind !== "sent") return { ...outcome, detail };
  // Some relays put a domain into their ID, so it is checked for our secrets, and not scrubbed by shape.
  const id = outcome.providerMessageId;
  const isSafe =
    id &&
    ![claim.email, proofs.token].some((secret) => secret && id.toLowerCase().includes(secret.toLowerCase()));
  return { kind: "sent", detail, providerMessageId: isSafe ? id : undefined };
}

function proofsOf(settings: Settings, claim: Claim): { token?: string; code?: string } | undefined {
  if (claim.purpose === "notice") return {};
  for (const secret of settings.POSTPROOF_SECRET) {
    const proofs = deriveProofs(secret, claim.seed);
    if (tokenDigest(secret, proofs.token) === claim.tokenDigest) return proofs;
  }
  return undefined;
}
