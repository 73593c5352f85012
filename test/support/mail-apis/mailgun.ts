import assert from "node:assert";
import { randomBytes } from "node:crypto";
import { partsOfMime } from "./parts.ts";

const FIELD = /^(to|message|o:(tag|dkim|testmode|tracking(-clicks|-opens)?)|[hv]:.+)$/;

const error = (status, message, headers = {}) => [status, { message }, headers];

export function mailgun() {
  const apiKey = randomBytes(16).toString("hex");
  return {
    apiKey,
    path: "/v3/acme.example/messages.mime",
    isSigned: ({ headers }) => headers.authorization === `Basic ${btoa(`api:${apiKey}`)}`,
    async read({ headers, bytes }) {
      assert.match(headers["content-type"], /^multipart\/form-data; boundary=/);
      const form = await new Response(bytes, {
        headers: { "content-type": headers["content-type"] },
      }).formData();
      for (const name of form.keys()) assert.match(name, FIELD);
      assert(form.has("to"), "to parameter is missing");
      assert(form.get("message") instanceof File, "message parameter is not a file");
      const variables = [...form].filter(([name]) => name.startsWith("v:"));
      return {
        ...(await partsOfMime(Buffer.from(await form.get("message").arrayBuffer()))),
        to: form.getAll("to"),
        tags: Object.fromEntries(variables.map(([name, value]) => [name.slice(2), value])),
        isTracked: form.get("o:tracking") !== "no",
      };
    },
    accept: (id = `20270104.${randomBytes(8).toString("hex")}@acme.example`) => ({
      id,
      answer: [200, { id: `<${id}>`, message: "Queued. Thank you." }],
    }),
    invalid: (message) => error(400, message),
    notFound: error(404, "Domain not found"),
    refusals: {
      auth: [401, "Forbidden"],
      sender: error(400, "from parameter is not a valid address. please check documentation"),
      quota: error(403, "Domain acme.example is not allowed to send: daily request limit (100) exceeded"),
      rate: () => error(429, "Too many requests", { "x-ratelimit-reset": Date.now() + 2000 }),
      account: error(
        403,
        "Domain acme.example is not allowed to send: Free accounts are for test purposes only.",
      ),
      recipient: error(400, "to parameter is not a valid address. please check documentation"),
      error: error(500, "Internal Server Error"),
    },
  };
}
