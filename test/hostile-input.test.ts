import * as fc from "fast-check";
import { test } from "vitest";
import { createExpectNo5xx } from "./support/expect-no-5xx.ts";
import { hostileBytes, hostileJson, hostileObject, hostileText, inUrl } from "./support/hostile.ts";
import { holdToOpenApi } from "./support/openapi.ts";
import { NO_BUDGETS, systemForFile, uniqueEmail } from "./support/system.ts";
import { addWeb } from "./support/web.ts";

const system = await systemForFile({
  POSTPROOF_PUBLIC_REQUESTS: "true",
  POSTPROOF_TRUSTED_PROXIES: "1",
  POSTPROOF_REDIRECT_ORIGINS: "https://app.example",
  ...NO_BUDGETS,
});
const web = await addWeb(system);
const { url, api, apiKey } = web;
const expectNo5xx = createExpectNo5xx(system, web);
const { document, operations } = await holdToOpenApi(url);

async function soundValues() {
  const [email, user_id] = [uniqueEmail(), uniqueEmail()];
  const { request_id } = (await api("POST", "/verifications", { email, user_id })).body;
  const { token, code } = await system.mailTo(email);
  return {
    email,
    user_id,
    request_id,
    token,
    code,
    provider: "postmark",
    redirect_url: "https://app.example/",
  };
}

const resolve = (schema) =>
  schema?.$ref ? document.components.schemas[schema.$ref.split("/").at(-1)] : schema;

function bodiesOf(schema, sound) {
  const values = hostileJson(Object.values(sound));
  const { properties = { any: {} } } = resolve(schema);
  const fields = Object.keys(properties);
  const first = fields.find((field) => field in sound);
  const whole = hostileObject(first ? { [first]: sound[first] } : {}, fields, values);
  if (!properties.items?.items) return whole;
  const items = fc.array(fc.oneof(values, bodiesOf(properties.items.items, sound)), { maxLength: 5 });
  return fc.oneof(whole, { weight: 4, arbitrary: items.map((texts) => `{"items":[${texts}]}`) });
}

/** `template` has `{name}` for a parameter. */
function pathsOf(template, queryNames, sound) {
  const texts = inUrl(hostileText(Object.values(sound)));
  const parts = template
    .split(/[{}]/)
    .map((part, index) => (index % 2 ? fc.oneof(fc.constant(sound[part] ?? "x"), texts) : fc.constant(part)));
  const query = fc.array(fc.tuple(fc.constantFrom("x", ...queryNames), texts), { maxLength: 2 });
  return fc
    .tuple(fc.tuple(...parts), query)
    .map(([path, pairs]) =>
      [path.join(""), pairs.map((pair) => pair.join("=")).join("&")].filter(Boolean).join("?"),
    );
}

test.each(operations)(
  "$method $path gives no 5xx for bad input",
  async ({ method, path, parameters = [], requestBody }) => {
    const sound = await soundValues();
    const queryNames = parameters.filter((parameter) => parameter.in === "query").map(({ name }) => name);
    const schema = requestBody?.content["application/json"]?.schema;
    const keyed = { authorization: `Bearer ${apiKey}` };
    await expectNo5xx(
      fc.record({
        method: fc.constant(method),
        path: pathsOf(path, queryNames, sound),
        headers: fc.constantFrom(keyed, keyed, keyed, {}),
        body: fc.oneof(hostileBytes, {
          weight: 5,
          arbitrary: schema ? bodiesOf(schema, sound) : fc.constant(""),
        }),
      }),
    );
  },
);

const FORM_FIELDS = ["email", "hinted", "code", "key", "intent", "locale"];

test.each(["/", "/r/{request_id}", "/v/{token}"])(
  "the page %s and its forms give no 5xx for bad input",
  async (template) => {
    const sound = await soundValues();
    const field = fc.tuple(
      fc.constantFrom(...FORM_FIELDS),
      inUrl(hostileText([...Object.values(sound), "resend"])),
    );
    const forms = fc.tuple(
      fc.constantFrom("", `email=${sound.email}`, "intent=resend"),
      fc.array(field, { maxLength: 3 }),
    );
    await expectNo5xx(
      fc.record({
        method: fc.constantFrom("POST", "POST", "POST", "GET"),
        path: pathsOf(template, [...FORM_FIELDS, "lang", "resent"], sound),
        headers: fc.constant({ "content-type": "application/x-www-form-urlencoded" }),
        body: fc.oneof(hostileBytes, {
          weight: 5,
          arbitrary: forms.map(([start, pairs]) => [...pairs.map((pair) => pair.join("=")), start].join("&")),
        }),
      }),
    );
  },
);

test("paths and methods that are no route give no 5xx either", async () => {
  const sound = await soundValues();
  const templates = "/ // /api/v1/ /assets/ /_next/ /_next/static/ /_next/image? /_next/data/"
    .split(" ")
    .map((start) => `${start}{x}`);
  const odd = `* http://[ http://test/healthz http://test/500 /_error /500 /404 /_not-found /_global-error
    /%5Fglobal-error /_global-error.rsc /_app /_document /readyz /metrics /openapi.json /v/ /\\ /admin`.split(
    /\s+/,
  );
  await expectNo5xx(
    fc.record({
      method: fc.constantFrom(
        "GET",
        "GET",
        "POST",
        "POST",
        "HEAD",
        "OPTIONS",
        "PUT",
        "DELETE",
        "TRACE",
        "PROPFIND",
      ),
      path: fc.oneof(...templates.map((one) => pathsOf(one, ["url", "w", "_rsc"], sound)), {
        weight: 6,
        arbitrary: fc.constantFrom(...odd),
      }),
      body: hostileBytes,
    }),
  );
});
