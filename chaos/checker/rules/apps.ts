import type { Evidence } from "../evidence.ts";
import type { Call } from "../history.ts";
import { type Breach, callThatMade, eventsOf, isUndecided } from "../rule.ts";

/** The answer for what nobody has. A code with an address or user is a guess at the caller's own. */
const findsNothing = ({ status, body, token, requestId }: Call) =>
  status === 404 ||
  body.reason === "unknown" ||
  (!token && !requestId && (status === 429 || body.reason === "wrong_code"));

export function* appsAreApart(evidence: Evidence): Iterable<Breach> {
  const { calls, stories, webhooks, setup, storiesOfUser, storiesOfPerson, byRequestId } = evidence;
  for (const call of calls.filter(evidence.isForeign)) {
    if (!isUndecided(call) && !findsNothing(call)) {
      const what = `the key of ${call.app} was answered ${call.status} on its ${call.operation}`;
      yield { what, story: evidence.namedBy(call) };
    }
  }
  for (const story of stories) {
    const { app, email, user_id } = story.verification;
    const { sender, origin } = setup.apps.find(({ name }) => name === app) ?? {};
    const call = callThatMade(story, evidence);
    if (call?.operation === "request" && call.app !== app)
      yield { what: `${call.app} asked for it, and it belongs to ${app}`, story };
    if (storiesOfUser(user_id).some((other) => other.verification.app !== app))
      yield { what: "its user belongs to two apps", story };
    for (const mail of story.mails) {
      if (mail.from !== sender) yield { what: `mail of ${app} came from ${mail.from}`, story };
      if (mail.token && mail.origin !== origin)
        yield { what: `a link of ${app} leads to ${mail.origin}`, story };
    }
    if (eventsOf(story, "delivery.failed").some(({ reason }) => reason === "suppressed")) {
      const isOwn = storiesOfPerson(story.person).some(
        (one) =>
          one.verification.app === app &&
          one.verification.email === email &&
          eventsOf(one, "address.suppressed").length > 0,
      );
      if (!isOwn && !evidence.isErased(app, story.person))
        yield { what: `it was withheld, though ${app} never suppressed its address`, story };
    }
  }
  for (const { app, data } of webhooks) {
    const story = byRequestId.get(data.request_id ?? "");
    if (data.app !== app || (story && story.verification.app !== app))
      yield { what: `the endpoint of ${app} got another app's webhook`, story };
  }
}
