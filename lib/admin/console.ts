import { type Grant, listKeys } from "../api-keys/keys.ts";
import type { AppScope } from "../base/caller.ts";
import type { AuditInput, Range, SearchInput } from "../contract/console.ts";
import type { Role } from "../contract/roles.ts";
import { readAbuse } from "../history/dashboards/abuse.ts";
import { readOverview } from "../history/dashboards/overview.ts";
import { exportCsv } from "../history/search/export.ts";
import { narrowScope, search } from "../history/search/search.ts";
import { parseDomain } from "../history/search/terms.ts";
import { readStory } from "../history/story.ts";
import type { Services } from "../services.ts";
import { createActions } from "./actions.ts";
import { appsOfKey, issueKey, withdrawKey } from "./api-keys.ts";
import { createAppViews } from "./apps/apps.ts";
import { audit, auditOnce } from "./audit.ts";
import { readAudit } from "./read-audit.ts";
import { type AppLimit, checkLimit, isWithin } from "./staff/access.ts";
import { knownBrowser } from "./staff/cookies.ts";
import { LINK_HOURS, ownerOfLink, passwordLink, setPasswordByLink } from "./staff/passwords.ts";
import type { Staff } from "./staff/sessions.ts";
import { createSignIn } from "./staff/sign-in.ts";
import { addStaff, changeRole, listStaff, removeStaff, resetStaff } from "./staff/staff.ts";

export type Console = ReturnType<typeof createConsole>;

type By<Input> = Input & { actor: string; apps: AppScope };
type View = { range: Range; app?: string };
type Person = { email: string };
type Access = Person & { role: Role; limit_to?: AppLimit };

const by = (me: Staff) => ({ actor: me.email, actorApps: me.apps });
const accessBy = (me: Staff, { email, role, limit_to }: Access) => ({
  ...by(me),
  email,
  role,
  apps: checkLimit(limit_to, me.scope),
});

/** For the audit log. The search has checked each of them. */
const filtersOf = ({ q, cursor, domain, ...others }: SearchInput) =>
  Object.entries({ domain: domain && parseDomain(domain), ...others }).flatMap(([name, value]) =>
    value ? [`${name} ${value}`] : [],
  );

/** All that the console's routes can do. The runtime loads it, and Better Auth with it, on the first call. */
export function createConsole(services: Services) {
  const { db, settings } = services;
  const linkOf = (token = "") => ({
    link: passwordLink(settings.defaultApp.PUBLIC_URL, token),
    hours: LINK_HOURS,
  });
  const onlyOf = ({ apps, app }: By<View>) =>
    apps.length === settings.apps.size && !app ? undefined : narrowScope(apps, app);

  return {
    ...createActions(services),
    ...createAppViews(services),
    ...createSignIn(services),

    ownerOfLink: async (token: string) => ({ email: (await ownerOfLink(db, token)).email }),
    /** Gives the cookie that makes this browser known, so that no stranger's guesses keep them from signing in next. */
    setPassword: async (input: { token: string; password: string }, request: Request) =>
      knownBrowser(settings, request, await setPasswordByLink(db, input)).mark,

    async search({ actor, apps, ...input }: By<SearchInput>) {
      const found = await search(services, apps, input);
      if (input.q?.trim() || input.domain) {
        // What found nothing is not kept: it may be half an address, or a code.
        const outcome =
          found.matched.join(", ") ||
          (found.users[0] && "user without mail") ||
          (found.refusals[0] ? "refused call" : "nothing found");
        const detail = [...(input.q?.trim() ? [outcome] : []), ...filtersOf(input)].join("; ");
        await auditOnce(db, { actor, apps, action: "search", target: found.share ?? undefined, detail });
      }
      return found;
    },

    async exportCsv({ actor, apps, ...input }: By<SearchInput>) {
      const { share, count, ...file } = await exportCsv(services, apps, input);
      const detail = [`${count} rows`, ...filtersOf(input)].join("; ");
      await audit(db, { actor, apps, action: "export", target: share ?? undefined, detail });
      return file;
    },

    async story({ actor, apps, attempt_id }: By<{ attempt_id: string }>) {
      const story = await readStory(services, apps, attempt_id);
      if (story)
        await auditOnce(db, {
          actor,
          apps: [story.verification.app],
          action: "attempt.view",
          target: story.attempt_id,
        });
      return story;
    },

    overview: (view: By<View>) => readOverview(services, view.range, onlyOf(view)),
    abuse: (view: By<View>) => readAbuse(services, view.range, onlyOf(view)),
    audit: (input: AuditInput, me: Staff) => readAudit(db, me.apps, input),

    listStaff: async (me: Staff) =>
      (await listStaff(db))
        .filter((person) => isWithin(person.apps, me.apps))
        .map((person) => ({ ...person, is_you: person.email === me.email })),
    addStaff: async (input: Access, me: Staff) => linkOf(await addStaff(db, accessBy(me, input))),
    resetStaff: async ({ email }: Person, me: Staff) => linkOf(await resetStaff(db, { ...by(me), email })),
    changeRole: (input: Access, me: Staff) => changeRole(db, accessBy(me, input)),
    removeStaff: ({ email }: Person, me: Staff) => removeStaff(db, { ...by(me), email }),

    listKeys: async (me: Staff) => (await listKeys(db)).filter((key) => isWithin(appsOfKey(key), me.apps)),
    createKey: async (change: By<Grant & { name: string }>, me: Staff) => ({
      key: await issueKey(db, change.apps, { ...change, ...by(me) }),
    }),
    revokeKey: ({ id }: { id: string }, me: Staff) => withdrawKey(db, { ...by(me), id }),
  };
}
