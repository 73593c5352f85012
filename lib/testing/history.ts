import type { Attempt, AttemptsQuery, Client } from "../../packages/client/src/index.ts";
import { ChainError, type History } from "./chain-error.ts";
import { checkOutboxContract } from "./outbox-contract.ts";
import { poll } from "./poll.ts";

/** Whose mail: an address, or any ID that the test knows. */
export type Target =
  | string
  | { email: string }
  | { user_id: string | number }
  | { request_id: string }
  | { correlation_id: string };

/** Takes one name from the target, so that a whole answer of the API will do as one. */
function queryFor(target: Target): AttemptsQuery {
  if (typeof target === "string") return { email: target };
  if ("request_id" in target) return { request_id: target.request_id };
  if ("correlation_id" in target) return { correlation_id: target.correlation_id };
  return "email" in target ? { email: target.email } : { user_id: target.user_id };
}

/** What one test has seen of Postproof's records, so that no call gives it an old attempt for a new one. */
export function watchHistory(
  client: Client,
  isOwn: (name: string) => boolean,
  since: Date,
  timeoutMs: number,
) {
  const asked = new Map<string, AttemptsQuery>();
  const knownRefusals = new Set<string>();

  async function read(target: Target): Promise<History> {
    const query = queryFor(target);
    asked.set(JSON.stringify(query), query);
    const { attempts, refusals, next_cursor: cursor } = await client.attempts(query);
    if (cursor) for await (const attempt of client.allAttempts({ ...query, cursor })) attempts.push(attempt);
    // An address or a user that the test did not get from the kit may have a past.
    const hasPast = ("email" in query || "user_id" in query) && !isOwn(String(Object.values(query)[0]));
    const counts = (time: string) => !hasPast || new Date(time) >= since;
    return {
      attempts: attempts.filter(({ created_at }) => counts(created_at)),
      refusals: refusals.filter(({ at }) => counts(at)),
    };
  }

  /** The refusals that no earlier call has met. */
  function takeRefusals({ refusals }: History) {
    const fresh = refusals.filter((refusal) => !knownRefusals.has(JSON.stringify(refusal)));
    for (const refusal of fresh) knownRefusals.add(JSON.stringify(refusal));
    return fresh;
  }

  /** Waits until `pick` finds an attempt among the target's, and gives it with all that are older. */
  const waitFor = (target: Target, pick: (attempts: Attempt[]) => Attempt | undefined) =>
    poll(timeoutMs, async (last) => {
      const history = await read(target);
      const [refusal] = takeRefusals(history);
      const attempt = pick(history.attempts);
      if (attempt) {
        checkOutboxContract(attempt);
        return { attempt, older: history.attempts.slice(0, history.attempts.indexOf(attempt)) };
      }
      if (refusal) {
        const explanation = `Postproof refused the request. ${refusal.diagnosis.explanation} If the test meant that, follow it with expectNoMailQueued().`;
        throw new ChainError("refused", explanation, history);
      }
      if (!last) return undefined;
      const explanation =
        `No ${history.attempts.length > 0 ? "further " : ""}request for ${JSON.stringify(target)} reached Postproof ` +
        `within ${timeoutMs} ms. Check that the app made one, with this stack's POSTPROOF_URL and POSTPROOF_API_KEY.`;
      throw new ChainError("never-requested", explanation, history);
    });

  async function refresh(attempt: Attempt): Promise<Attempt> {
    const history = await read({ request_id: attempt.request_id });
    const current = history.attempts.find(({ id }) => id === attempt.id);
    if (!current) throw new ChainError("ended", `Attempt ${attempt.id} has been erased.`, history);
    return current;
  }

  /** All that is on record now for these targets and every one that was asked about before. */
  async function everything(targets: Target[]): Promise<History> {
    const all = await Promise.all([...targets, ...asked.values()].map(read));
    const unique = <Item>(items: Item[], key: (item: Item) => string) => [
      ...new Map(items.map((item) => [key(item), item])).values(),
    ];
    const attempts = all.flatMap((history) => history.attempts);
    const refusals = all.flatMap((history) => history.refusals);
    return {
      attempts: unique(attempts, ({ id }) => id).sort((a, b) => a.created_at.localeCompare(b.created_at)),
      refusals: unique(refusals, JSON.stringify),
    };
  }

  return { read, waitFor, refresh, takeRefusals, everything };
}
