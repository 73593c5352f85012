import { CALLS } from "../../../../../lib/contract/calls.ts";
import { answerBatch } from "../../../../../lib/http/batch.ts";
import { route } from "../../../../../lib/http/route.ts";

export const POST = route(CALLS.requestBatch, answerBatch);
