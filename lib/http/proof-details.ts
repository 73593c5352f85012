import type { Located } from "../verifications/locate.ts";

/** What a key adds to the answers of confirm and status. */
export function proofDetails(target: Located, proof: { externalId: string | null; verifiedAt: Date | null }) {
  return {
    email: target.email,
    user_id: proof.externalId,
    verified_at: proof.verifiedAt?.toISOString() ?? null,
    metadata: target.metadata,
  };
}
