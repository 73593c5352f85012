import { type Evidence, fingerprintOf, personOf } from "../evidence.ts";
import { type Breach, hasEndedBy, mayHaveWorked } from "../rule.ts";

export function* lastAddressStands(evidence: Evidence): Iterable<Breach> {
  const { users, successes, callsOf, storiesOfUser, addressWritesOf } = evidence;
  const proofs = new Map<string, string>();
  for (const { verification, closing } of successes) {
    const { id, user_id, email, purpose } = verification;
    if (purpose === "reverify") continue;
    proofs.set(`${user_id} ${closing.tx}`, email);
    if (
      !addressWritesOf(user_id).some(({ tx, after }) => tx === closing.tx && after === fingerprintOf(email))
    )
      yield {
        what: "its success did not give its user the address",
        story: evidence.storiesOfVerification(id)[0],
      };
  }
  for (const { id, external_id } of users.values()) {
    const own = storiesOfUser(id);
    const person = own[0]?.person ?? personOf(external_id ?? "");
    // Only its verifications say which app a user belongs to.
    const sets = callsOf(person).filter(
      (call) =>
        call.operation === "setUser" &&
        mayHaveWorked(call) &&
        own.every(({ verification }) => verification.app === call.app),
    );
    for (const write of addressWritesOf(id).filter(({ tx }) => !proofs.has(`${id} ${tx}`))) {
      if (!sets.some(({ email = "" }) => fingerprintOf(email) === write.after))
        yield { what: "a user was changed with no proof and no call that sets it", person };
      for (const story of own.filter((one) => one.born < write.id && one.verification.purpose !== "notice")) {
        if (!hasEndedBy(story, write, evidence)) yield { what: "it outlived the setting of its user", story };
      }
    }
  }
  yield* usersAreReportedTruly(evidence);
}

function* usersAreReportedTruly(evidence: Evidence): Iterable<Breach> {
  const { calls, callsOf, storiesOfPerson, isErased } = evidence;
  for (const { operation, status, body, app, person, began } of calls) {
    if (operation !== "readUser" || ![200, 404].includes(status) || isErased(app, person)) continue;
    const own = callsOf(person).filter((call) => call.app === app);
    const addresses = {
      proven: storiesOfPerson(person)
        .map(({ verification }) => verification)
        .filter((one) => one.app === app && one.state === "verified" && one.purpose !== "reverify"),
      imported: own.filter((call) => call.operation === "setUser" && mayHaveWorked(call)),
    };
    const source = body.source === "proven" ? "proven" : "imported";
    if (body.email && !addresses[source].some(({ email }) => email === body.email))
      yield { what: `${app} was told of the ${source} address ${body.email}, which it never had`, person };
    if (!body.email && own.some((call) => call.at < began && call.body.verified_at && call.body.user_id))
      yield { what: `${app} was told that its user has no address`, person };
  }
}
