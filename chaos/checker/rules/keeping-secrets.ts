import { type Evidence, personOf } from "../evidence.ts";
import { linesOf } from "../files.ts";
import { FILES } from "../history.ts";
import { HOLDS_ADDRESSES } from "../rows.ts";
import { type Breach, isUndecided } from "../rule.ts";

const ADDRESS = /person\d+[ab]/;
const ACTION = /Delete the workspace/;
const CREDENTIAL = /the-server-secret|the-relay-password|whsec_|pp_[0-9a-f]{48}/;
const UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
// Six digits that are no part of a time, an ID or a counter.
const SIX_DIGITS = /(?<![\w.-]|":|_id":")\d{6}(?![\w-])/g;

/** Finds a mailed token in any line, and a mailed code in a line that names its attempt. */
function createSecretFinder({ mails, mailsOf, seen }: Evidence) {
  const byToken = new Map(mails.map((mail) => [mail.token, mail]));
  return (line: string): Breach | undefined => {
    if (CREDENTIAL.test(line) || seen("credential").some(({ text }) => line.includes(text)))
      return { what: `a credential is in: ${line}` };
    let mail = line
      .match(/[0-9a-f]{40,}/g)
      ?.map((token) => byToken.get(token))
      .find(Boolean);
    const numbers = line.match(SIX_DIGITS);
    if (numbers) {
      mail ??= line
        .match(UUID)
        ?.flatMap(mailsOf)
        .find(({ code }) => code && numbers.includes(code));
    }
    return mail && { what: `a token or code is in: ${line}`, person: personOf(mail.to[0] ?? "") };
  };
}

export async function* noSecretAtRest(evidence: Evidence): AsyncIterable<Breach> {
  const findSecret = createSecretFinder(evidence);
  for await (const line of linesOf(evidence.folder, FILES.dump)) {
    const breach = findSecret(line);
    if (breach) yield breach;
  }
  for (const story of evidence.stories) {
    if (story.seed && !["queued", "sending"].includes(story.status))
      yield { what: "its seed outlived its delivery", story };
  }
  for (const [token, copies] of Map.groupBy(evidence.mails, (mail) => mail.token)) {
    const isOwn = new Set(copies.map((mail) => mail.attemptId)).size === 1;
    if (token && !(isOwn && /^[0-9a-f]{40}$/.test(token)))
      yield { what: `the token ${token} is shared or short` };
  }
}

export async function* redaction(evidence: Evidence): AsyncIterable<Breach> {
  const findSecret = createSecretFinder(evidence);
  const leakIn = (line: string, pattern: RegExp): Breach | undefined => {
    const [found] = pattern.exec(line) ?? [];
    return found
      ? { what: `${found} is in: ${line}`, person: ADDRESS.test(found) ? personOf(found) : undefined }
      : undefined;
  };
  let logged = 0;
  for await (const line of linesOf(evidence.folder, FILES.logs)) {
    if (line.includes('"attempt_id"')) logged++;
    const breach =
      findSecret(line) ?? leakIn(line, ADDRESS) ?? leakIn(line, ACTION) ?? leakIn(line, /req_[0-9a-f]{32}/);
    if (breach) yield breach;
  }
  if (logged === 0) yield { what: "the logs hold no event, so they prove nothing" };
  for await (const line of linesOf(evidence.folder, FILES.dump)) {
    const breach = HOLDS_ADDRESSES.test(line) ? undefined : (leakIn(line, ADDRESS) ?? leakIn(line, ACTION));
    if (breach) yield breach;
  }
  for (const story of evidence.stories) {
    const payload = JSON.stringify(story.outbox[0]?.payload ?? { attempt_id: story.id });
    if (payload !== `{"attempt_id":"${story.id}"}`) yield { what: `its payload is ${payload}`, story };
  }
}

export function* nothingToEnumerate({ calls }: Evidence): Iterable<Breach> {
  const firstBodies = new Map<string, string>();
  for (const { ip, operation, status, body, person } of calls) {
    if (!ip) continue;
    const text = JSON.stringify(body);
    if (ADDRESS.test(text) || "reason" in body || "delivery" in body) {
      yield { what: `a caller without a key was told ${text}`, person };
    }
    if (operation === "request" && ![202, 429, 503, 0].includes(status)) {
      yield { what: `a request without a key was answered ${status}`, person };
    }
    if (status !== 202 && !(status === 400 && operation === "confirm")) continue;
    const shape = text.replace(/req_[0-9a-f]{32}/, "");
    const first = firstBodies.get(`${status}`) ?? shape;
    firstBodies.set(`${status}`, first);
    if (shape !== first) yield { what: `callers without a key can tell ${shape} from ${first}`, person };
  }
}

export async function* erasureIsWhole(evidence: Evidence): AsyncIterable<Breach> {
  const { folder, calls, callsOf, storiesOfPerson, isErased } = evidence;
  // An earlier call whose fate is open may land after the erasure, as a new request.
  const erasures = calls.filter(
    (call) => call.operation === "erase" && call.status < 300 && !callsOf(call.person).some(isUndecided),
  );
  // Whoever is also a user of the other app rightly stays in that app's rows.
  const gone = new Set(
    erasures
      .map(({ person }) => person)
      .filter((person) => callsOf(person).every(({ app }) => isErased(app, person))),
  );
  for await (const line of linesOf(folder, FILES.dump)) {
    const person = Number(/(?:person|"user-)(\d+)/.exec(line)?.[1]);
    if (gone.has(person)) yield { what: `an erased user is still in: ${line}`, person };
  }
  for (const { app, person, at } of erasures) {
    const story = storiesOfPerson(person).find(({ verification }) => verification.app === app);
    if (story) yield { what: "it outlived its user's erasure", story };
    if (
      callsOf(person).some((call) => call.app === app && !call.ip && call.began > at && call.status === 200)
    ) {
      yield { what: "a link or user was found after the erasure", person };
    }
  }
}
