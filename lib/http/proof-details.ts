import type { Located } from "../verifications/locate.ts";

/** The closed fields of the answers of confirm and status. */
export function proofDetails(target: Located, proof: { externalId: string | null; verifiedAt: Date | null }) {
  return {
    email: target.email,
    user_id: proof.externalId,
    purpose: target.purpose,
    verified_at: proof.verifiedAt?.toISOString() ?? null,
    metadata: target.metadata,
  };
}
