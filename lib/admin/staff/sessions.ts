import { and, eq } from "drizzle-orm";
import { Unavailable } from "../../base/unavailable.ts";
import type { Role } from "../../contract/roles.ts";
import { staffAccounts } from "../../db/schema/staff.ts";
import type { Services } from "../../services.ts";
import { audit, auditOnce, NOT_SIGNED_IN } from "../audit.ts";
import type { Auth } from "./auth.ts";
import { knownBrowser } from "./cookies.ts";
import type { Member } from "./members.ts";

export type Staff = Member & {
  name: string;
  /** The installation's apps that they may see. */
  scope: string[];
  totp: boolean;
  /** The installation requires a second factor, and this session can do nothing but set one up. */
  mustEnrol: boolean;
};

export type Sessions = ReturnType<typeof createSessions>;
export type Account = Awaited<ReturnType<Sessions["describeAccount"]>>;

/** The cookies that an answer sets, as the browser will send them back. */
export const cookiesSetBy = (response: Response) =>
  response.headers
    .getSetCookie()
    .map((line) => line.split(";")[0])
    .join("; ");

export function createSessions({ settings, db }: Services, auth: Auth) {
  async function staffOf(cookie: string | null): Promise<Staff | undefined> {
    if (!cookie) return undefined;
    const found = await auth.api.getSession({ headers: { cookie } }).catch(() => {
      // Better Auth hides the cause, and the look-up is all that can fail.
      throw new Unavailable("database: reading a session failed");
    });
    if (!found) return undefined;
    const { id, email, name, role, apps, resets, twoFactorEnabled } = found.user;
    const totp = Boolean(twoFactorEnabled);
    const mustEnrol = settings.POSTPROOF_REQUIRE_SECOND_FACTOR && !totp && !found.session.singleSignOn;
    const scope = [...settings.apps.keys()].filter((app) => apps?.includes(app) ?? true);
    return { scope, id, email, name, role: role as Role, apps: apps ?? null, resets, totp, mustEnrol };
  }

  /** Where the answer opens a session, records the sign-in and marks the browser. */
  async function welcome(request: Request, response: Response, way: string) {
    const member = await staffOf(cookiesSetBy(response));
    if (!member) return false;
    await audit(db, { actor: member.email, action: "staff.sign_in", detail: way, apps: member.apps });
    response.headers.append("set-cookie", knownBrowser(settings, request, member).mark);
    return true;
  }

  /** What was typed is kept only where it is a member's address. Failures that no budget bounds are recorded as one. */
  function noteFailure(member: Member | undefined, detail: string, { bounded = true } = {}) {
    const record = member && bounded ? audit : auditOnce;
    return record(db, {
      actor: NOT_SIGNED_IN,
      action: "staff.sign_in_failed",
      target: member?.email,
      apps: member?.apps,
      detail,
    });
  }

  async function describeAccount({ id, totp }: Staff) {
    const isPassword = and(eq(staffAccounts.userId, id), eq(staffAccounts.providerId, "credential"));
    const codes = totp ? (await auth.api.viewBackupCodes({ body: { userId: id } })).backupCodes : [];
    return {
      has_password: (await db.orm.$count(staffAccounts, isPassword)) > 0,
      totp,
      totp_required: settings.POSTPROOF_REQUIRE_SECOND_FACTOR,
      backup_codes_left: codes.length,
    };
  }

  return { staffOf, welcome, noteFailure, describeAccount };
}
