import { type Grant, listKeys } from "../api-keys/keys.ts";
import type { AppScope } from "../base/caller.ts";
import type { Range, SearchInput } from "../contract/console.ts";
import type { Role } from "../contract/roles.ts";
import { readAbuse } from "../history/dashboards/abuse.ts";
import { readOverview } from "../history/dashboards/overview.ts";
import { exportCsv } from "../history/search/export.ts";
import { search } from "../history/search/search.ts";
import { readStory } from "../history/story.ts";
import type { Services } from "../services.ts";
import { createActions } from "./actions.ts";
import { issueKey, withdrawKey } from "./api-keys.ts";
import { audit, auditRead, readAudit } from "./audit.ts";
import { LINK_HOURS, passwordLink, setPasswordByLink } from "./staff/passwords.ts";
import { type AuthCall, asStored, createSignIn } from "./staff/sign-in.ts";
import { withinSignInBudget } from "./staff/sign-in-budget.ts";
import { addStaff, changeRole, listStaff, removeStaff, resetStaff } from "./staff/staff.ts";

export type Console = ReturnType<typeof createConsole>;

type By<Input> = Input & { actor: string; apps: AppScope };
type Person = By<{ email: string }>;

/** All that the console's routes can do. The runtime loads it, and Better Auth with it, on the first call. */
export function createConsole(services: Services) {
  const { db, settings } = services;
  const signIn = createSignIn(services);
  const linkOf = (token = "") => ({
    link: passwordLink(settings.defaultApp.PUBLIC_URL, token),
    hours: LINK_HOURS,
  });

  return {
    ...createActions(services),
    staffOf: signIn.staffOf,

    authenticate(call: AuthCall, ipDigest: string) {
      const account = call.path === "sign-in/email" ? asStored(call.body?.email) : "";
      const body = account ? { ...call.body, email: account } : call.body;
      const attempt = () => signIn.forward({ ...call, body });
      if (call.path === "sign-out") return attempt();
      return withinSignInBudget(services, { ipDigest, account }, attempt, ({ status }) => status < 400);
    },

    setPassword: (input: { token: string; password: string }, ipDigest: string) =>
      withinSignInBudget(
        services,
        { ipDigest, account: "" },
        () => setPasswordByLink(db, input),
        () => true,
      ),

    async search({ actor, apps, ...input }: By<SearchInput>) {
      const found = await search(services, apps, input);
      if (input.q?.trim()) {
        // What found nothing is not kept: it may be half an address, or a code.
        const detail = found.matched.join(", ") || (found.share ? "refused call" : "nothing found");
        await auditRead(db, { actor, action: "search", target: found.share ?? undefined, detail });
      }
      return found;
    },

    async exportCsv({ actor, apps, ...input }: By<SearchInput>) {
      const { share, count, ...file } = await exportCsv(services, apps, input);
      await audit(db, { actor, action: "export", target: share ?? undefined, detail: `${count} rows` });
      return file;
    },

    async story({ actor, apps, attempt_id }: By<{ attempt_id: string }>) {
      const story = await readStory(services, apps, attempt_id);
      if (story) await auditRead(db, { actor, action: "attempt.view", target: story.attempt_id });
      return story;
    },

    overview: ({ range }: { range: Range }) => readOverview(services, range),
    abuse: ({ range }: { range: Range }) => readAbuse(services, range),
    audit: (input: Parameters<typeof readAudit>[1]) => readAudit(db, input),

    listStaff: () => listStaff(db),
    addStaff: async (person: Person & { role: Role }) => linkOf(await addStaff(db, person)),
    resetStaff: async (person: Person) => linkOf(await resetStaff(db, person)),
    changeRole: (person: Person & { role: Role }) => changeRole(db, person),
    removeStaff: (person: Person) => removeStaff(db, person),

    listKeys: () => listKeys(db),
    createKey: async (change: By<Grant & { name: string }>) => ({
      key: await issueKey(db, change.apps, change),
    }),
    revokeKey: (change: By<{ id: string }>) => withdrawKey(db, change),
  };
}
