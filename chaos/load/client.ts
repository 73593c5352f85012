import { setTimeout as sleep } from "node:timers/promises";
import type { Body, Intent } from "../checker/history.ts";
import { APPS } from "../rig/apps.ts";
import type { Rig } from "../rig/rig.ts";
import { type Exchange, exchange } from "./http.ts";

export type Client = ReturnType<typeof createClient>;
export type Result = { status: number; body: Body };
export type Item = { person: number; intent: Intent };

const VERIFICATIONS = "/api/v1/verifications";
const RETRY_MS = 500;
const MAX_TRIES = 200;

const HOSTS = new Map(APPS.map(({ name, origin }) => [name, new URL(origin).host]));

const requestBodyOf = ({
  email,
  userId,
  purpose,
  action,
  metadata,
  clientIp,
  method,
  expiresIn,
}: Intent) => ({
  email,
  user_id: userId,
  purpose,
  action,
  metadata,
  client_ip: clientIp,
  method,
  expires_in: expiresIn,
});

function routeOf(intent: Intent): [method: string, path: string, body?: unknown] {
  const { operation, requestId, email, userId, purpose, token, code } = intent;
  const user = `/api/v1/users/${userId}`;
  switch (operation) {
    case "open":
      return ["GET", `/v/${token}`];
    case "press":
      return ["POST", `/v/${token}`];
    case "renew":
      return ["POST", `/v/${token}`, new URLSearchParams({ intent: "resend" })];
    case "correct":
      return ["POST", `/r/${requestId}`, new URLSearchParams({ intent: "correct" })];
    case "request":
      return ["POST", VERIFICATIONS, requestBodyOf(intent)];
    case "confirm":
      return [
        "POST",
        `${VERIFICATIONS}/confirm`,
        { token, request_id: requestId, email, user_id: userId, purpose, code },
      ];
    case "status":
      return ["GET", `${VERIFICATIONS}/${requestId}`];
    case "resend":
    case "cancel":
      return ["POST", `${VERIFICATIONS}/${requestId}/${operation}`];
    case "readUser":
      return ["GET", user];
    case "setUser":
      return ["PUT", user, { email }];
    case "erase":
      return ["DELETE", user];
  }
}

const isUndecided = ({ status }: Result) => status === 0 || status === 503;

/** Calls the API as a careful host app would, through a load balancer, and notes each call. */
export function createClient(
  { webs, apiKeys, bystanderApiKey, note }: Rig,
  onAnswer?: (milliseconds: number) => void,
) {
  const targets = webs.map(({ port }) => ({ port, open: 0, downUntil: 0 }));
  const accepted = new Set<string>();
  let calls = 0;
  let unfinished = 0;

  function leastBusy() {
    const up = targets.filter((target) => target.downUntil < performance.now());
    return (up.length > 0 ? up : targets).reduce((best, target) => (target.open < best.open ? target : best));
  }

  /** One try. With `isBatch`, each item has a result of its own. */
  async function send(items: Item[], isBatch: boolean): Promise<(Result & { retryAfter?: string })[]> {
    const { intent } = items[0] as Item;
    const correlationId = `call-${++calls}`;
    const headers: Exchange["headers"] = {
      "x-correlation-id": correlationId,
      host: HOSTS.get(intent.app) ?? "",
    };
    if (intent.ip) headers["x-forwarded-for"] = intent.ip;
    else headers.authorization = `Bearer ${intent.bystander ? bystanderApiKey : apiKeys.get(intent.app)}`;
    if (intent.idempotencyKey && !isBatch) headers["idempotency-key"] = intent.idempotencyKey;
    const batched = (item: Item) => ({
      ...requestBodyOf(item.intent),
      idempotency_key: item.intent.idempotencyKey,
    });
    const [method, path, body] = isBatch
      ? ["POST", `${VERIFICATIONS}/batch`, { items: items.map(batched) }]
      : routeOf(intent);

    const target = leastBusy();
    const began = performance.now();
    target.open++;
    const answer = await exchange(target.port, { method, path, headers, body });
    target.open--;
    if (answer.status === 0) target.downUntil = performance.now() + RETRY_MS;
    else if (!isBatch) onAnswer?.(performance.now() - began);

    const whole = answer.headers["content-type"]?.includes("json") ? JSON.parse(answer.text) : {};
    return items.map(({ person, intent }, index) => {
      const part = isBatch && answer.status === 200 ? whole.results[index] : undefined;
      const result = { status: part ? Number(part.status) || 202 : answer.status, body: part ?? whole };
      if (result.status === 202) accepted.add(result.body.request_id);
      if (!answer.refused) note({ is: "call", person, correlationId, began, ...intent, ...result });
      return { ...result, retryAfter: answer.headers["retry-after"] };
    });
  }

  async function untilDecided(items: Item[], isBatch: boolean): Promise<Result[]> {
    unfinished++;
    let results = await send(items, isBatch);
    for (let tries = 1; results.some(isUndecided) && tries < MAX_TRIES; tries++) {
      await sleep(RETRY_MS);
      results = await send(items, isBatch);
    }
    unfinished--;
    return results;
  }

  return {
    /** Repeats the call until it has an answer other than 503. */
    call: async (item: Item) => (await untilDecided([item], false))[0] as Result,
    batch: (items: Item[]) => untilDecided(items, true),
    once: async (item: Item) => (await send([item], false))[0] as Result & { retryAfter?: string },
    accepted: () => accepted.size,
    unfinished: () => unfinished,
  };
}
