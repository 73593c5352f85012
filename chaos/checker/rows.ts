// The columns that the rules read, as the dump has them. Times are ISO text in UTC.

export type User = { id: number; external_id: string | null; verified_email: string | null };

export type Verification = {
  id: string;
  user_id: number;
  email: string;
  address_key: string;
  state: string;
  lifetime_seconds: number;
  begun_with_key: boolean;
};

export type Attempt = {
  id: string;
  verification_id: string;
  user_id: number;
  attempt_number: number;
  request_id: string;
  correlation_id: string;
  seed: string | null;
  status: string;
  reason: string | null;
};

export type OutboxRow = {
  aggregate_id: string;
  payload: unknown;
  lease_owner: string | null;
  tries: number;
  sent_at: string | null;
};

export type Event = {
  id: number;
  tx: number;
  attempt_id: string;
  type: string;
  at: string;
  reason: string | null;
  detail: string | null;
  route: string | null;
};

export type Suppression = { address_key: string };

export type Budget = { subject: string; kind: string; used: number };

/** A row of `witness.sql`. One user's writes take turns, so among them `id` is the order of commits. */
export type Write = {
  id: number;
  tx: number;
  tx_began: string;
  at: string;
  kind: "attempt" | "outbox" | "job" | "move" | "lease";
  attempt_id: string;
  before: string | null;
  after: string | null;
  expires_at: string | null;
};
