import { describe, expect, test } from "vitest";
import { asBlog, BLOG } from "../support/apps.ts";
import { newCaller, pagesForFile } from "../support/pages.ts";

const { system, api, visit } = await pagesForFile({
  POSTPROOF_LIMIT_CONFIRM_PER_IP: "1/1h",
  POSTPROOF_LIMIT_REQUEST_PER_IP: "1/1h",
  ...BLOG,
});

/** A browser in English, with an IP address of its own. */
function newBrowser() {
  const headers = { ...newCaller(), accept: "text/html", "accept-language": "en" };
  return (path, fields) => visit(path, fields, headers);
}

const FORMS = {
  "a link": ({ token }) => [`/v/${token}`, { intent: "confirm" }],
  "a code": ({ requestId, code }) => [`/r/${requestId}`, { code }],
  "a correction": ({ requestId }) => [`/r/${requestId}`, { intent: "correct" }],
  "a resend": ({ requestId }) => [`/r/${requestId}`, { intent: "resend" }],
};

async function postOverLimit(path, fields) {
  const post = newBrowser();
  await post("/v/unknown", { intent: fields.intent === "resend" ? "resend" : "confirm" });
  return post(path, fields);
}

test.each(["a link", "a code"])("a double click with %s, on the last try, leads to success", async (form) => {
  const [mail, post] = [await system.mailed(), newBrowser()];
  const success = { status: 303, headers: { location: `/r/${mail.requestId}` } };
  expect(await post(...FORMS[form](mail))).toMatchObject(success);
  expect(await post(...FORMS[form](mail))).toMatchObject(success);
});

describe.each(Object.keys(FORMS))("the limit page for %s", (form) => {
  test("keeps the language of the page before it, and its reference finds the refusal", async () => {
    const page = await postOverLimit(...FORMS[form](await system.mailed({ locale: "ar" })));
    expect(page).toMatchObject({ status: 429, headers: { "content-language": "ar" } });
    const { body } = await api("GET", `/attempts?correlation_id=${page.reference}`);
    expect(body.refusals).toMatchObject([{ reason: "rate_limited" }]);
  });

  test("names the app that sent the mail", async () => {
    const mail = await system.mailed(asBlog());
    const page = await postOverLimit(...FORMS[form](mail));
    expect(page).toMatchObject({ status: 429, text: expect.stringContaining("Back to Oak Blog") });
  });
});

test("the limit page does not tell a dead link from a made-up one by its language", async () => {
  const { token, requestId } = await system.mailed({ locale: "ar" });
  await system.cancel(requestId);
  expect(await postOverLimit(`/v/${token}`, {})).toMatchObject({
    status: 429,
    headers: { "content-language": "en" },
  });
});
