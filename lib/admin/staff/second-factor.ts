import { createAuthEndpoint } from "better-auth/api";
import { eq, lt, sql } from "drizzle-orm";
import { digestOf } from "../../base/ids.ts";
import type { Sql } from "../../db/database.ts";
import { staffChallenges } from "../../db/schema/staff.ts";

/** A plug-in of Better Auth's that says who has given their password in this browser, and still owes a code. */
export const pendingSignIn = {
  id: "pending-sign-in",
  endpoints: {
    pendingSignIn: createAuthEndpoint.serverOnly({ method: "GET" }, async (call) => {
      const { createAuthCookie, secret, internalAdapter } = call.context;
      const identifier = await call.getSignedCookie(createAuthCookie("two_factor").name, secret);
      const challenge = identifier ? await internalAdapter.findVerificationValue(identifier) : null;
      return { memberId: challenge?.value };
    }),
  },
};

// A code is accepted during three steps of 30 seconds.
const USED_UNTIL = sql`now() + interval '2 minutes'`;

/**
 * Lets a TOTP code succeed once (RFC 6238, 5.2), and gives nothing for one that is used.
 * The code is taken before it is checked, so that of two racing uses only one is looked at.
 */
export async function spendCode(
  { orm }: Sql,
  memberId: string,
  code: string,
  check: () => Promise<Response>,
) {
  const id = `totp-used-${digestOf(`${memberId}:${code}`)}`;
  const taken = await orm
    .insert(staffChallenges)
    .values({ id, identifier: id, value: memberId, expiresAt: USED_UNTIL })
    .onConflictDoUpdate({
      target: staffChallenges.id,
      set: { expiresAt: USED_UNTIL },
      setWhere: lt(staffChallenges.expiresAt, sql`now()`),
    });
  if (taken.rowCount === 0) return undefined;
  const response = await check();
  if (!response.ok) await orm.delete(staffChallenges).where(eq(staffChallenges.id, id));
  return response;
}
