import { expect, test } from "vitest";
import { z } from "zod";
import { systemForFile } from "../../test/support/system.ts";
import { createKey } from "../api-keys/keys.ts";
import { optional, textField } from "../contract/fields.ts";
import { open } from "../contract/open-fields.ts";
import { ok, problemReply } from "./reply.ts";
import { route } from "./route.ts";
import { shareRuntime } from "./shared-runtime.ts";

const { runtime } = await systemForFile({}, { worker: false });
shareRuntime(runtime);
const withKey = { authorization: `Bearer ${await createKey(runtime.db, "tests")}` };

// One schema for both, so that opening one field is seen to leave the other closed.
const note = optional(textField);
const fields = z.strictObject({ ...open({ shown: note }), added: note });
const contract = {
  method: "POST",
  path: "/notes",
  auth: "optional",
  query: fields,
  body: fields,
  response: fields,
};
const handler = route(contract, async (_call, { body }) =>
  body.shown === "refuse"
    ? problemReply("not_found", { detail: "Gone", reason: "erased" })
    : ok({ shown: "a", added: "b" }),
);

async function post(body, { headers = {}, query = "" } = {}) {
  const request = new Request(`http://test/notes${query}`, {
    method: "POST",
    headers,
    body: JSON.stringify(body),
  });
  return (await handler(request, { params: Promise.resolve({}) })).json();
}

test("a field of a body or a query that nobody marked open needs an API key", async () => {
  const refusal = { code: "invalid_input", errors: [{ field: "added", message: "needs an API key" }] };
  expect(await post({ shown: "x", added: "" })).toMatchObject(refusal);
  expect(await post({}, { query: "?shown=x&added=y" })).toMatchObject(refusal);
  expect(await post({ shown: "x", added: null }, { query: "?shown=x" })).toHaveProperty("shown");
  expect(await post({ added: "y" }, { headers: withKey, query: "?added=y" })).toHaveProperty("shown");
});

test("a field of a response or a problem that nobody marked open is shown only with an API key", async () => {
  expect(await post({})).toEqual({ shown: "a" });
  expect(await post({}, { headers: withKey })).toEqual({ shown: "a", added: "b" });
  const refusal = await post({ shown: "refuse" });
  expect(Object.keys(refusal)).toEqual(["type", "title", "status", "code", "detail"]);
  expect(await post({ shown: "refuse" }, { headers: withKey })).toEqual({ ...refusal, reason: "erased" });
});
