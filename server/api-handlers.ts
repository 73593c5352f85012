import * as eraseAddress from "../app/api/v1/addresses/erase/route.ts";
import * as attempts from "../app/api/v1/attempts/route.ts";
import * as search from "../app/api/v1/attempts/search/route.ts";
import * as providerEvents from "../app/api/v1/provider-events/[provider]/route.ts";
import * as user from "../app/api/v1/users/[user_id]/route.ts";
import * as cancel from "../app/api/v1/verifications/[request_id]/cancel/route.ts";
import * as resend from "../app/api/v1/verifications/[request_id]/resend/route.ts";
import * as status from "../app/api/v1/verifications/[request_id]/route.ts";
import * as batch from "../app/api/v1/verifications/batch/route.ts";
import * as confirm from "../app/api/v1/verifications/confirm/route.ts";
import * as request from "../app/api/v1/verifications/route.ts";
import type { route } from "../lib/http/route.ts";

type Handler = ReturnType<typeof route>;

const FILES: object[] = [
  eraseAddress,
  attempts,
  search,
  providerEvents,
  user,
  cancel,
  resend,
  status,
  batch,
  confirm,
  request,
];

/** The route handler of every call of the API, by its contract. A test fails where a file is missing above. */
export const API_HANDLERS = new Map(
  FILES.flatMap((file) => Object.values(file))
    .filter((exported): exported is Handler => "contract" in exported)
    .map((handler) => [handler.contract, handler]),
);
