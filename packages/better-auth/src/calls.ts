import type { AuthContext, BetterAuthPlugin } from "better-auth";

const MODEL = "postproofCall";

/** One call to Postproof: kept until it is made, and then for as long as its proof can come. */
export type Call = {
  id: string;
  /** The idempotency key. It is in the request's `metadata` too, by which a proof finds its row. */
  key: string;
  userId: string;
  kind: "signup" | "change" | "reverify" | "cancel" | "erase";
  /** `ended`: given up, overtaken by a newer one, or never to be made. A try whose answer was lost may still have worked. */
  state: "waiting" | "made" | "ended";
  tries: number;
  /** When a waiting call is tried next, and any other is deleted. */
  dueAt: Date;
  createdAt: Date;
  /** Where the mail goes. */
  email: string | null;
  /** What must still stand for the proof to count: the former address of a `change`, the session of a `reverify`. */
  boundTo: string | null;
  action: string | null;
  /** JSON, so that every try asks the very same. */
  request: string | null;
  requestId: string | null;
};

export const schema = {
  [MODEL]: {
    fields: {
      key: { type: "string", required: true, unique: true },
      // No reference: an erasure outlives its user.
      userId: { type: "string", required: true, index: true },
      kind: { type: "string", required: true },
      state: { type: "string", required: true },
      tries: { type: "number", required: true },
      dueAt: { type: "date", required: true, index: true },
      createdAt: { type: "date", required: true },
      email: { type: "string", required: false },
      boundTo: { type: "string", required: false },
      action: { type: "string", required: false },
      request: { type: "string", required: false },
      requestId: { type: "string", required: false },
    },
  },
} satisfies BetterAuthPlugin["schema"];

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;
export const fromNow = (ms: number) => new Date(Date.now() + ms);

// Longer than a try takes. After it, the call of a process that died is due again.
export const LEASE = MINUTE;
// Postproof's own pages can revive a verification for a week.
export const PROOF_MAY_COME = 7 * DAY;
export const ended = () => ({ state: "ended", request: null, dueAt: fromNow(PROOF_MAY_COME) }) as const;

// Without a limit Better Auth gives 100 rows, and "send again" could push out the one that counts.
const ALL_ROWS = 2 ** 31 - 1;

type Match = Partial<Call>;
type Adapter = Omit<AuthContext["adapter"], "transaction">;

export function callsIn(adapter: Adapter) {
  const matching = (match: Match, except: Match = {}) => ({
    model: MODEL,
    where: [
      ...Object.entries(match).map(([field, value]) => ({ field, value })),
      ...Object.entries(except).map(([field, value]) => ({ field, value, operator: "ne" as const })),
    ],
  });
  const newestFirst = (match: Match, limit: number) =>
    adapter.findMany<Call>({ ...matching(match), sortBy: { field: "createdAt", direction: "desc" }, limit });
  return {
    add: (call: Pick<Call, "userId" | "kind" | "dueAt"> & Partial<Call>) =>
      adapter.create<Partial<Call>, Call>({
        model: MODEL,
        data: { key: crypto.randomUUID(), state: "waiting", tries: 0, createdAt: new Date(), ...call },
      }),
    /** The newest first. */
    find: (match: Match) => newestFirst(match, ALL_ROWS),
    newest: async (match: Match) => (await newestFirst(match, 1))[0],
    /** Whether any row matched. */
    update: async (match: Match, update: Partial<Call>, except?: Match) =>
      (await adapter.updateMany({ ...matching(match, except), update })) > 0,
    remove: (match: Match) => adapter.deleteMany(matching(match)),
    /** Deletes the row. Of callers that race, one gets true. */
    take: async ({ key }: Call) => (await adapter.consumeOne(matching({ key }))) !== null,
    async nextWaiting() {
      const sortBy = { field: "dueAt", direction: "asc" } as const;
      return (await adapter.findMany<Call>({ ...matching({ state: "waiting" }), sortBy, limit: 1 }))[0];
    },
    removeOld: () =>
      adapter.deleteMany({
        model: MODEL,
        where: [
          { field: "dueAt", operator: "lt", value: new Date() },
          { field: "state", operator: "ne", value: "waiting" },
        ],
      }),
  };
}
