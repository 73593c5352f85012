import { and, desc, eq, exists, inArray, isNull, ne } from "drizzle-orm";
import type { AppScope } from "../../base/caller.ts";
import { OperatorError } from "../../base/operator-error.ts";
import type { Sql } from "../../db/database.ts";
import { auditLog, staff, staffAccounts } from "../../db/schema/staff.ts";
import { COMMAND_LINE } from "../audit.ts";
import { findMember, type Member } from "./members.ts";

/** The apps to which a person is limited. Null is all, future ones too. */
export type AppLimit = string[] | null;

export const isWithin = (inner: AppLimit, outer: AppLimit) =>
  !outer || Boolean(inner?.every((app) => outer.includes(app)));

/** Checks a limit that someone asks for against the apps that they may choose from. */
export function checkLimit(asked: AppLimit | undefined, choices: AppScope) {
  if (!asked) return asked;
  const apps = [...new Set(asked.map((app) => app.toLowerCase()))].sort();
  if (apps.length > 0 && apps.every((app) => choices.includes(app))) return apps;
  throw new OperatorError(`Choose one or more of the apps ${choices.join(", ")}.`);
}

/** They have a password, or have come in by single sign-on. */
export const canSignIn = ({ orm }: Sql) =>
  exists(orm.select().from(staffAccounts).where(eq(staffAccounts.userId, staff.id)));

export const isFullAdmin = ({ role, apps }: Pick<Member, "role" | "apps">) => role === "admin" && !apps;

/** Call it before a person stops being an admin who can sign in. */
export async function requireAnotherAdmin(db: Sql, member: Member) {
  if (!isFullAdmin(member)) return;
  const another = and(ne(staff.id, member.id), eq(staff.role, "admin"), isNull(staff.apps), canSignIn(db));
  if (await findMember(db, another)) return;
  throw new OperatorError(
    `Without ${member.email}, no admin of the whole installation could sign in. Add another, and have them set their password first.`,
  );
}

/**
 * Call it before a person is given `apps`. Whoever last invited or reset them saw their link, and could have set the
 * password, so that admin must be one who could give these apps too.
 */
export async function requireTrustedLink(db: Sql, member: Member, apps: AppLimit) {
  if (isWithin(apps, member.apps)) return;
  const [link] = await db.orm
    .select({ actor: auditLog.actor })
    .from(auditLog)
    .where(and(eq(auditLog.target, member.email), inArray(auditLog.action, ["staff.add", "staff.reset"])))
    .orderBy(desc(auditLog.id))
    .limit(1);
  if (link?.actor === COMMAND_LINE) return;
  const giver = link && (await findMember(db, and(eq(staff.email, link.actor), eq(staff.role, "admin"))));
  if (giver && isWithin(apps, giver.apps)) return;
  throw new OperatorError(
    `Someone without access to these apps may know the password of ${member.email}. Reset their sign-in first.`,
  );
}
