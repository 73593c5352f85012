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
    ...story.events.map(({ at, tx, type, reason, route }) => ({
      at,
      text: `tx ${tx}  event ${type} ${reason ?? ""}${route ? ` by ${route}` : ""}`,
    })),
  ].sort((a, b) => a.at.localeCompare(b.at));
  return [
    `attempt ${id}, number ${attempt_number} for ${verification.email}: ${status} ${reason ?? ""}`,
    ...timeline.map(({ at, text }) => `  ${at.slice(11, 23)}  ${text}`),
  ];
}

/** What the clients, the routes and the database saw of the attempt behind a breach. */
export function storyOf(breach: Breach, { callsOf, mails, seen, stories }: Evidence): string[] {
  const person = breach.story ? personOf(breach.story.verification.email) : breach.person;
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
  const attempts = breach.story
    ? [breach.story]
    : stories.filter((one) => personOf(one.verification.email) === person);
  return [
    "seen from outside:",
    ...[...own, ...faults]
      .sort((a, b) => a.at - b.at)
      .map(({ at, text }) => `  ${(at / 1000).toFixed(3)} s  ${text}`),
    ...attempts.flatMap(rowsOf),
  ];
}

export function figuresOf({ calls, stories, mails, mailsOf, webhooks, seen, erased }: Evidence) {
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
    "Users erased": erased.size,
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
    "Verifications that succeeded": count(stories, (story) => story.status === "confirmed"),
    "Successes announced by webhook, with erased users'": new Set(announced.map((one) => one.id)).size,
    "Calls of bystanders": count(calls, (call) => call.bystander),
    "Most backends of one process": Math.max(0, ...seen("backends").map((one) => one.count)),
    "Calls refused by a budget": count(calls, (call) => call.status === 429),
  };
}
