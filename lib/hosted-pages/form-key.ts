import { randomHex } from "../base/ids.ts";

/** Each showing of a form has its own idempotency key, so that a double submit makes one attempt. */
export const newFormKey = () => randomHex(16);

/** Nothing for a key that could have been guessed: its repeat would be handed the request ID. */
export const postedFormKey = (form: URLSearchParams) => /^[\w-]{16,255}$/.exec(form.get("key") ?? "")?.[0];
