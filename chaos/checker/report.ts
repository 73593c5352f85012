import { type Evidence, personOf, type Story } from "./evidence.ts";
import { type Breach, eventsOf, isUndecided } from "./rule.ts";

// Faults this long before a person's first call may still have been in force.
const FAULT_LEAD_MS = 20_000;

function rowsOf(story: Story) {
  const { id, attempt_number, status, reason, verification } = story;
  const timeline = [
    ...story.writes.map(({ at, tx, kind, before, after }) => {
      const change = kind === "move" || kind === "lease" ? `${before} -> ${after}` : "inserted";
      return { at, text: `tx ${tx}  ${kind} ${change}` };
    }),
    ...story.events.map(({ at, type, reason, route }) => ({
      at,
      text: `event ${type} ${reason ?? ""}${route ? ` by ${route}` : ""}`,
    })),
  ].sort((a, b) => a.at.localeCompare(b.at));
  return [
    `attempt ${id}, number ${attempt_number} of a ${verification.purpose} in ${verification.app} for ${verification.email}: ${status} ${reason ?? ""}`,
    ...timeline.map(({ at, text }) => `  ${at.slice(11, 23)}  ${text}`),
  ];
}

/** What the clients, the routes and the database saw of the person behind a breach, its own attempt first. */
export function storyOf(breach: Breach, { callsOf, mails, seen, storiesOfPerson }: Evidence): string[] {
  const person = breach.story?.person ?? breach.person;
  if (person === undefined) return [];
  const own = [
    ...callsOf(person).map(({ at, began, is, person, status, body, ...intent }) => ({
      at,
      text: `${Object.values(intent).join(" ")} -> ${status || "no answer"} ${body.code ?? body.request_id ?? ""} ${body.reason ?? ""}`,
    })),
    ...mails
      .filter(({ to }) => personOf(to[0] ?? "") === person)
      .map(({ at, attemptId, to, route }) => ({
        at,
        text: `the route ${route} took ${attemptId} for ${to}`,
      })),
  ];
  const times = own.map(({ at }) => at);
  const faults = seen("fault")
    .filter(({ at }) => at > Math.min(...times) - FAULT_LEAD_MS && at < Math.max(...times))
    .map(({ at, name, target }) => ({ at, text: `FAULT ${name} (${target})` }));
  const others = storiesOfPerson(person).filter((one) => one !== breach.story);
  return [
    "seen from outside:",
    ...[...own, ...faults]
      .sort((a, b) => a.at - b.at)
      .map(({ at, text }) => `  ${(at / 1000).toFixed(3)} s  ${text}`),
    ...(breach.story ? rowsOf(breach.story) : []),
    ...others.flatMap(rowsOf),
  ];
}

/** What a campaign must have brought about at least once, or some rule held only because nothing tried it. */
export function coverageOf({ calls, stories, successes, setup, isForeign }: Evidence) {
  const provenWith = (field: "app" | "purpose", value: string) =>
    [
      `…with the ${field} ${value}`,
      successes.filter(({ verification }) => verification[field] === value).length,
    ] as const;
  return {
    "Verifications that succeeded": successes.length,
    ...Object.fromEntries([
      ...setup.apps.map(({ name }) => provenWith("app", name)),
      ...["signup", "change", "reverify"].map((purpose) => provenWith("purpose", purpose)),
    ]),
    "…by another request's code": successes.filter(
      ({ verification, spent }) => spent?.verification !== verification,
    ).length,
    "Notices that arrived": stories.filter(
      ({ verification, mails }) => verification.purpose === "notice" && mails.length > 0,
    ).length,
    "Calls with another app's IDs": calls.filter(isForeign).length,
  };
}

export function figuresOf(evidence: Evidence) {
  const { calls, stories, mails, mailsOf, webhooks, seen, erasedUsers } = evidence;
  const count = <T>(items: T[], test: (item: T) => unknown) => items.filter(test).length;
  const unmailed = stories.filter((story) => story.mails.length === 0);
  const reasonOf = (story: Story) =>
    story.status === "revoked" ? "withdrawn" : eventsOf(story, "delivery.failed").at(-1)?.reason;
  const retries = stories.flatMap((story) => eventsOf(story, "delivery.retried"));
  const accepted = calls.filter((call) => call.status === 202);
  const announced = webhooks.filter((one) => one.type === "verification.verified" && one.acknowledged);
  return {
    Faults: seen("fault").length,
    "HTTP calls": new Set(calls.map((call) => call.correlationId)).size,
    "…with a 503 or no answer": new Set(calls.filter(isUndecided).map((call) => call.correlationId)).size,
    "Requests accepted": new Set(accepted.map((call) => call.body.request_id)).size,
    "Users erased": erasedUsers,
    "Attempts that remain": stories.length,
    "…mailed": stories.length - unmailed.length,
    ...Object.fromEntries(
      [...Map.groupBy(unmailed, reasonOf)].map(([reason, some]) => [`…not mailed: ${reason}`, some.length]),
    ),
    ...Object.fromEntries(
      [...Map.groupBy(mails, (mail) => mail.route)].map(([route, some]) => [
        `Mails that ${route} took`,
        some.length,
      ]),
    ),
    ...Object.fromEntries(
      [...Map.groupBy(retries, ({ route, reason }) => `Retries after ${route} gave ${reason}`)]
        .map(([name, some]) => [name, some.length])
        .sort(),
    ),
    "Sends recorded as uncertain": stories.flatMap((story) => eventsOf(story, "delivery.uncertain")).length,
    "Duplicate mails": mails.length - mailsOf.groups.size,
    ...coverageOf(evidence),
    "Successes announced by webhook, with erased users'": new Set(announced.map((one) => one.id)).size,
    "Calls of bystanders": count(calls, (call) => call.bystander),
    "Most backends of one process": Math.max(0, ...seen("backends").map((one) => one.count)),
    "Calls refused by a budget": count(calls, (call) => call.status === 429),
  };
}
