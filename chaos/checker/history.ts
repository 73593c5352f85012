// What the campaign saw from outside, one JSON line each. It is all that the campaign and the checker share.

export type Budgets = Record<
  "mail" | "resend" | "code" | "requestPerIp" | "confirmPerIp" | "publicMail",
  number
>;

/** No budget's window ends during a run, so each is a plain count. */
export type Setup = { is: "setup"; seed: number; resendPolicy: "keep" | "supersede"; budgets: Budgets };

export type Intent = {
  /** `open` and `press` are a link's page and its button. The others are calls of the API. */
  operation: "request" | "resend" | "confirm" | "open" | "press" | "status" | "cancel" | "erase";
  /** Set on a call without a key. */
  ip?: string;
  /** Made with a key of its own, beside somebody else's trouble, while nothing is wrong with web or database. */
  bystander?: true;
  idempotencyKey?: string;
  email?: string;
  userId?: string;
  method?: string;
  expiresIn?: number;
  requestId?: string;
  token?: string;
  code?: string;
};

export type Body = Partial<Record<"status" | "request_id" | "email" | "user_id" | "code" | "reason", string>>;

/** One HTTP call, or one item of a batch. `status` is 0 where no answer came. */
export type Call = Intent & {
  is: "call";
  person: number;
  correlationId: string;
  began: number;
  status: number;
  body: Body;
};

export type Mail = {
  is: "mail";
  /** The route that took it. */
  route: string;
  to: string[];
  attemptId: string;
  messageId: string;
  token?: string;
  code?: string;
};

export type Webhook = {
  is: "webhook";
  id: string;
  type: string;
  data: Body;
  signed: boolean;
  acknowledged: boolean;
};

/** The relay answers 550 for this recipient. */
type Refused = { is: "refused"; email: string };
type Fault = { is: "fault"; name: string; target: string };
/** A process ended by itself, or did not end when it was asked to. */
type Mishap = { is: "mishap"; process: string; what: string };
/** A fault waited in vain for something that the product owed. */
type Missed = { is: "missed"; what: string };
/** How many backends one process had, while the database kept its statements waiting. */
type Backends = { is: "backends"; process: string; count: number };
/** From this time, by the database's clock, the rig cut every back-off short. */
type Hurry = { is: "hurry"; since: string };
type Credential = { is: "credential"; text: string };

export type Observation =
  Setup | Call | Mail | Webhook | Refused | Fault | Mishap | Missed | Backends | Hurry | Credential;

/** `at` and a call's `began` are milliseconds on one monotonic clock. Verdicts use their order alone. */
export type Entry<Kind extends Observation = Observation> = Kind & { at: number };

export const FILES = { history: "history.ndjson", dump: "dump.ndjson", logs: "processes.log" };
