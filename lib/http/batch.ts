import { digestOf } from "../base/ids.ts";
import { within } from "../base/unavailable.ts";
import { batchEnvelope, MAX_BATCH_ITEMS_PER_USER } from "../contract/batch.ts";
import type { FieldError } from "../contract/problems.ts";
import { userKeyOf, type VerificationRequest } from "../verifications/request.ts";
import { ANSWER_DEADLINE_MS, noteFault } from "./call.ts";
import type { ApiCall } from "./endpoint.ts";
import { answerRequest, type MailReply, mailReply, readIdempotencyKey } from "./mail-calls.ts";
import { faultReply, fieldErrorsOf, invalidInput, ok, problemReply, type Reply } from "./reply.ts";

/** A batch takes well under a second, but may wait behind others. */
export const BATCH_DEADLINE_MS = 20_000;

/** Answers each item as a request of its own. They are started together, so they commit in large sets. */
export async function answerBatch(call: ApiCall): Promise<Reply> {
  const { data, error } = batchEnvelope.safeParse(call.body);
  if (error) return invalidInput(fieldErrorsOf(error));
  if (data.items.length === 0) return ok({ results: [] });

  const errors: FieldError[] = [];
  const batchKey = readIdempotencyKey(call.request.headers.get("idempotency-key"), call.caller, errors);
  if (errors.length > 0) return invalidInput(errors);

  const submit = createSubmit(call);
  const answers = data.items.map((item, index) => {
    const keyByPlace = batchKey && digestOf(`${index} ${batchKey}`);
    if (typeof item !== "object" || item === null || !("idempotency_key" in item)) {
      return answerRequest(call, item, keyByPlace, submit);
    }
    const { idempotency_key: key, ...body } = item;
    return answerRequest(call, body, key ?? keyByPlace, submit);
  });
  // Where no item at all gets through, the database is away, and the whole call says so as quickly as any other.
  await within(
    ANSWER_DEADLINE_MS,
    Promise.any(answers).catch(({ errors }) => Promise.reject(errors[0])),
  );

  const faults = new Map<string, Reply>();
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

function createSubmit({ runtime: { operations } }: ApiCall) {
  const repliesByUser = new Map<string, Promise<MailReply>[]>();

  return async (request: VerificationRequest): Promise<MailReply> => {
    const userKey = userKeyOf(request);
    const replies = repliesByUser.get(userKey) ?? [];
    if (replies.length < MAX_BATCH_ITEMS_PER_USER) {
      const reply = operations.request({ ...request, bulk: true }).then(mailReply);
      repliesByUser.set(userKey, [...replies, reply]);
      return reply;
    }
    const { caller, address } = request;
    const refusal = {
      caller,
      address,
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
