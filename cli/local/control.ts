import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { ROLES, type Role } from "../../lib/contract/roles.ts";
import { listen } from "../../lib/http/listen.ts";
import { type Fault, OUTAGES, type Outage } from "../../lib/testing/faults.ts";
import { LOOPBACK } from "./ports.ts";
import type { Relay } from "./relay.ts";

const MAX_BODY_BYTES = 4096;

type Controls = {
  apiKey: string;
  /** Absent when mail leaves by a given route. */
  relay: Relay | undefined;
  expire(attemptId: string): Promise<void>;
  addStaff(person: { email: string; role: Role; password: string }): Promise<unknown>;
  setWorker(running: boolean): Promise<void>;
};

const count = z.int().min(1).optional();
const when = { at: z.enum(["recipient", "data"]).optional(), times: count };
const reply = (pattern: RegExp, example: string) =>
  z.string().max(500).regex(pattern, `must be one line such as "${example}"`).optional();

const faultSchema: z.ZodType<Fault> = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("defer"), reply: reply(/^4\d\d .+$/, "451 Try later"), ...when }),
  z.strictObject({ kind: z.literal("reject"), reply: reply(/^5\d\d .+$/, "550 No such user"), ...when }),
  z.strictObject({ kind: z.literal("stall"), ...when }),
  z.strictObject({ kind: z.literal("drop"), delivered: z.boolean().optional(), ...when }),
]);

const outageSchema: z.ZodType<Outage> = z.union([
  z.enum(OUTAGES),
  faultSchema,
  z.strictObject({
    kind: z.literal("limit"),
    connections: count,
    mailsPerSecond: count,
    reply: reply(/^[45]\d\d .+$/, "451 Slow down"),
  }),
]);

function relayOf({ relay }: Controls) {
  if (!relay)
    throw new Error("Mail leaves by a route of your own, and does not pass through the local relay.");
  return relay;
}

const ACTIONS: Record<string, (body: unknown, controls: Controls) => unknown> = {
  "/fault"(body, controls) {
    const { recipient, fault } = z
      .object({ recipient: z.string(), fault: faultSchema.optional() })
      .parse(body);
    relayOf(controls).setFault(recipient, fault);
  },
  "/outage": (body, controls) =>
    relayOf(controls).setOutage(z.object({ outage: outageSchema.optional() }).parse(body).outage),
  "/expire": (body, { expire }) => expire(z.object({ attempt_id: z.guid() }).parse(body).attempt_id),
  "/staff": (body, { addStaff }) =>
    addStaff(z.object({ email: z.string(), role: z.enum(ROLES), password: z.string() }).parse(body)),
  "/worker": (body, { setWorker }) => setWorker(z.object({ running: z.boolean() }).parse(body).running),
};

async function perform(request: IncomingMessage, controls: Controls) {
  const action = ACTIONS[request.url ?? "/"];
  if (!action) throw new Error(`The actions are ${Object.keys(ACTIONS).join(", ")}.`);
  if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES)) {
    throw new Error(`Send a JSON body of at most ${MAX_BODY_BYTES} bytes.`);
  }
  await action(await json(request), controls);
}

/** The port through which tests control the local stack. No production process has one. */
export async function startControl(controls: Controls) {
  const { port, stop } = await listen(LOOPBACK, 0, (request, response) => {
    if (request.headers.authorization !== `Bearer ${controls.apiKey}`) {
      response.writeHead(401).end("Send the stack's POSTPROOF_API_KEY.");
      return;
    }
    perform(request, controls).then(
      () => response.writeHead(204).end(),
      (error) =>
        response.writeHead(400).end(error instanceof z.ZodError ? z.prettifyError(error) : error.message),
    );
  });
  return { url: `http://${LOOPBACK}:${port}`, stop };
}
