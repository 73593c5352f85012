import { eq } from "drizzle-orm";
import { parseAddress } from "../../base/address.ts";
import type { RateLimited } from "../../budgets/kinds.ts";
import type { AuditAction } from "../../contract/audit-actions.ts";
import { staff } from "../../db/schema/staff.ts";
import type { Services } from "../../services.ts";
import { audit } from "../audit.ts";
import { type AuthCall, createAuth, forward } from "./auth.ts";
import { knownBrowser } from "./cookies.ts";
import { accountOf, findMember, type Member } from "./members.ts";
import { refusedAs, reword } from "./refusals.ts";
import { spendCode } from "./second-factor.ts";
import { cookiesSetBy, createSessions, type Staff } from "./sessions.ts";
import { chargesOf, type Step, withinSignInBudget } from "./sign-in-budget.ts";
import { createSingleSignOn } from "./single-sign-on.ts";

const VERIFY_TOTP = "two-factor/verify-totp";

/** What a success on each path means, for one who is signed in already. */
const CHANGES: Record<string, AuditAction> = {
  "change-password": "staff.set_password",
  [VERIFY_TOTP]: "staff.enable_totp",
  "two-factor/disable": "staff.disable_totp",
  "two-factor/generate-backup-codes": "staff.renew_backup_codes",
};
const SECOND_STEPS: Record<string, string> = {
  [VERIFY_TOTP]: "password and TOTP",
  "two-factor/verify-backup-code": "password and backup code",
};

/** Better Auth neither trims an address nor knows a domain's two spellings. */
function asStored(email: unknown): string {
  const address = parseAddress(String(email));
  return "fault" in address ? "" : address.email.toLowerCase();
}

export function createSignIn(services: Services) {
  const { settings, db } = services;
  const auth = createAuth(services, { sso: false });
  const sessions = createSessions(services, auth);
  const singleSignOn = createSingleSignOn(services, sessions);

  /** Has Better Auth check a password or a code, within the budgets of whoever guesses. */
  function guess(call: AuthCall, step: Step, member: Member | undefined) {
    const browser = member && knownBrowser(settings, call.request, member);
    const charges = chargesOf(settings, {
      step,
      account: member ? accountOf(member) : String(call.body?.email),
      ipDigest: call.ipDigest,
      browserId: browser?.isKnown ? browser.id : undefined,
    });
    const check = () => forward(settings, auth, call);
    return withinSignInBudget(services, charges, async () => {
      if (!member || call.path !== VERIFY_TOTP) return check();
      return (await spendCode(db, member.id, String(call.body?.code), check)) ?? refusedAs("CODE_USED");
    });
  }

  async function signIn(call: AuthCall, step: Step, member: Member | undefined) {
    const answer = await guess(call, step, member);
    if ("outcome" in answer) {
      await sessions.noteFailure(member, "too many tries", { bounded: false });
      return answer;
    }
    if (answer.ok) {
      await sessions.welcome(call.request, answer, SECOND_STEPS[call.path] ?? "password");
      return answer;
    }
    const { logged, response } = await reword(answer);
    if (logged) await sessions.noteFailure(member, member ? logged : "not on the staff");
    return response;
  }

  async function changeAccount(call: AuthCall, member: Staff) {
    const answer = await guess(call, "session", member);
    if ("outcome" in answer) return answer;
    if (!answer.ok) return (await reword(answer)).response;
    const action = CHANGES[call.path];
    if (action === "staff.enable_totp") {
      if (member.totp) return answer;
      // They were opened with the password alone, and would now pass for having a second factor.
      await auth.api.revokeOtherSessions({ headers: { cookie: cookiesSetBy(answer) } });
    }
    if (action) await audit(db, { actor: member.email, action, apps: member.apps });
    return answer;
  }

  /** The caller has checked that the request is the console's own, under whichever host name. */
  async function authenticate(call: AuthCall): Promise<Response | RateLimited> {
    if (call.path === "sign-out") return forward(settings, auth, call);
    if (call.path === "sign-in/social") return singleSignOn.start(call);
    if (call.path === "callback/oidc") return singleSignOn.finish(call);
    if (call.path === "sign-in/email") {
      const email = asStored(call.body?.email);
      const member = await findMember(db, eq(staff.email, email));
      return signIn({ ...call, body: { ...call.body, email } }, "password", member);
    }

    const cookie = call.request.headers.get("cookie") ?? "";
    const signedIn = await sessions.staffOf(cookie);
    if (signedIn) return changeAccount(call, signedIn);
    if (!SECOND_STEPS[call.path]) return (await reword(refusedAs("UNAUTHORIZED"))).response;
    const { memberId } = await auth.api.pendingSignIn({ headers: { cookie } });
    const member = memberId && (await findMember(db, eq(staff.id, memberId)));
    if (!member) return (await reword(refusedAs("INVALID_TWO_FACTOR_COOKIE"))).response;
    return signIn(call, "code", member);
  }

  return { staffOf: sessions.staffOf, describeAccount: sessions.describeAccount, authenticate };
}
