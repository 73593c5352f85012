import { randomHex } from "../base/ids.ts";

/** Each showing of a form has its own idempotency key, so that a double submit makes one attempt. */
export const newFormKey = () => randomHex(16);

/** Ignores a key that is short enough to guess, since whoever repeats a key is given its request ID. */
export const postedFormKey = (form: URLSearchParams) => /^[\w-]{16,255}$/.exec(form.get("key") ?? "")?.[0];
