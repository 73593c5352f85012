// What the campaign saw from outside, one JSON line each. It is all that the campaign and the checker share.

export type Budgets = Record<
  "mail" | "inbox" | "resend" | "code" | "requestPerIp" | "confirmPerIp" | "publicMail",
  number
>;

/** `origin` is where its links lead. */
export type App = { name: string; sender: string; origin: string };

/** No budget's window ends during a run, so each is a plain count. */
export type Setup = {
  is: "setup";
  seed: number;
  resendPolicy: "keep" | "supersede";
  budgets: Budgets;
  apps: App[];
};

type ApiOperation = "request" | "resend" | "confirm" | "status" | "cancel" | "erase" | "readUser" | "setUser";

/** A link's page, its button, its "Send a new link", and the waiting page's "Wrong address?". */
type PageOperation = "open" | "press" | "renew" | "correct";

export type Intent = {
  /** Whose key the call has, or whose host it goes to. */
  app: string;
  operation: ApiOperation | PageOperation;
  /** Set on a call without a key. */
  ip?: string;
  /** Made with a key of its own, beside somebody else's trouble, while nothing is wrong with web or database. */
  bystander?: true;
  idempotencyKey?: string;
  email?: string;
  userId?: string;
  purpose?: string;
  action?: string;
  metadata?: Record<string, string>;
  clientIp?: string;
  method?: string;
  expiresIn?: number;
  requestId?: string;
  token?: string;
  code?: string;
};

type ProofField = "app" | "email" | "user_id" | "purpose" | "verified_at" | "source";

export type Body = Partial<Record<ProofField | "status" | "request_id" | "mail" | "code" | "reason", string>>;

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
  from: string;
  to: string[];
  attemptId: string;
  messageId: string;
  /** Of its link. */
  origin?: string;
  token?: string;
  code?: string;
  /** Those in its text, whole or masked. */
  addresses: string[];
};

export type Webhook = {
  is: "webhook";
  /** Whose endpoint got it. */
  app: string;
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
