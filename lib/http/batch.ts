import type { z } from "zod";
import { digestOf } from "../base/ids.ts";
import { within } from "../base/unavailable.ts";
import { type batchResults, MAX_BATCH_ITEMS_PER_USER } from "../contract/batch.ts";
import type { CALLS } from "../contract/calls.ts";
import { idempotencyKeyField } from "../contract/fields.ts";
import type { FieldError } from "../contract/problems.ts";
import { requestBody } from "../contract/verifications.ts";
import { aboutAddress } from "../events/refusals.ts";
import type { RequestCall } from "../verifications/calls.ts";
import { userKeyOf } from "../verifications/request.ts";
import { ANSWER_DEADLINE_MS, type Call, noteFault } from "./call.ts";
import { type InputOf, read } from "./input.ts";
import { checkRequest, refuseRequest, requestOf, requestReply } from "./mail-calls.ts";
import { faultReply, ok, problemReply, type Reply } from "./reply.ts";

type ItemReply = Reply<z.output<typeof batchResults>["results"][number]>;

/** Answers each item as a request of its own. They are started together, so they commit in large sets. */
export async function answerBatch(
  call: Call,
  { body: { items }, idempotencyKey }: InputOf<typeof CALLS.requestBatch>,
) {
  if (items.length === 0) return ok({ results: [] });

  const submit = createSubmit(call);
  const answers = items.map(async (item, index) => {
    const { given, ownKey } = splitItem(item);
    const givenKey = ownKey ?? (idempotencyKey && digestOf(`${index} ${idempotencyKey}`));
    const errors: FieldError[] = [];
    const body = read(requestBody, given, errors);
    const itemKey =
      givenKey === undefined ? undefined : read(idempotencyKeyField, givenKey, errors, "idempotency_key");
    if (body) errors.push(...checkRequest(call, body));
    return body && errors.length === 0
      ? submit(requestOf(call, body, itemKey))
      : refuseRequest(call, errors, given);
  });
  // Where no item at all gets through, the database is away, and the whole call says so as quickly as any other.
  await within(
    ANSWER_DEADLINE_MS,
    Promise.any(answers).catch(({ errors }) => Promise.reject(errors[0])),
  );

  const faults = new Map<string, ItemReply>();
  const replies = await Promise.all(
    answers.map((answer) =>
      answer.catch((fault) => {
        // Many items share a fault, which is logged once.
        const reply = faults.get(String(fault)) ?? faultReply(noteFault(call, fault));
        faults.set(String(fault), reply);
        return reply;
      }),
    ),
  );
  return ok({ results: replies.map((reply) => reply.body) });
}

function splitItem(item: unknown) {
  if (typeof item !== "object" || item === null || !("idempotency_key" in item)) return { given: item };
  const { idempotency_key: ownKey, ...given } = item;
  return { given, ownKey };
}

function createSubmit({ runtime: { operations } }: Call) {
  const repliesByUser = new Map<string, Promise<ItemReply>[]>();

  return async (request: RequestCall): Promise<ItemReply> => {
    const userKey = userKeyOf(request);
    const replies = repliesByUser.get(userKey) ?? [];
    if (replies.length < MAX_BATCH_ITEMS_PER_USER) {
      const reply = operations.request({ ...request, bulk: true }).then(requestReply);
      repliesByUser.set(userKey, [...replies, reply]);
      return reply;
    }
    const { caller, address } = request;
    const refusal = {
      caller,
      about: address && aboutAddress(caller, address),
      userKey,
      reason: "rate_limited",
      detail: "batch_items_per_user",
    };
    const [last] = await Promise.all([replies.at(-1), operations.recordRefusal(refusal)]);
    return problemReply("rate_limited", {
      detail: `A batch takes ${MAX_BATCH_ITEMS_PER_USER} items for one user`,
      retry_after_seconds: (last && "code" in last.body && last.body.retry_after_seconds) || 1,
    });
  };
}
