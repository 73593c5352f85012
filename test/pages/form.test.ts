import { describe, expect, test } from "vitest";
import { lookOf, newCaller, pagesForFile } from "../support/pages.ts";
import { uniqueEmail } from "../support/system.ts";

const { system, url, api, visit, mailed } = await pagesForFile();

/** A waiting page once its attempt has `status`, without what is its request's own. */
async function lookOnce(path, email, status) {
  await system.attemptOnce(path.slice("/r/".length), { status });
  return lookOf(await visit(path))
    .text.replaceAll(email, "")
    .replace(/[0-9a-f]{32}/g, "");
}

describe("the form", () => {
  test("answers alike for a new, a pending and a verified address", async () => {
    const [pending, verified] = await Promise.all([mailed(), mailed()]);
    await system.confirm({ token: verified.token });
    const looks = [];
    for (const email of [uniqueEmail(), pending.email, verified.email]) {
      const { headers } = await visit("/", { email });
      looks.push(await lookOnce(headers.location, email, "sent"));
    }
    expect(looks[0]).toContain("Check your inbox");
    expect(new Set(looks).size).toBe(1);
  });

  test("answers alike for a refused and a suppressed address", async () => {
    const email = uniqueEmail();
    system.relay.setFault(email, { kind: "reject" });
    const submit = async () => lookOnce((await visit("/", { email })).headers.location, email, "failed");
    const [refused, suppressed] = [await submit(), await submit()];
    expect(refused).toContain("We could not deliver");
    expect(suppressed).toBe(refused);
  });

  test.each([
    ["", "Enter your email address."],
    ["jo.example.test", "The address needs an @"],
    ["jo@example", "enter a full domain"],
    ["a@example.test, b@example.test", "Enter only one address."],
    ["jo＠example.test", "look-alike character"],
    ['"><script>alert(1)</script>', "Enter the address alone"],
  ])("refuses %j in plain words, and the refusal can be found", async (email, advice) => {
    const page = await visit("/", { email });
    expect(page).toMatchObject({ status: 422, text: expect.stringContaining(advice) });
    expect(page.text).not.toContain("<script>");
    const { body } = await api("GET", `/attempts?correlation_id=${page.reference}`);
    expect(body).toMatchObject({ attempts: [], refusals: [{ reason: "invalid_input" }] });
  });

  test("shares the API's budget per caller, and keeps the address for the next try", async () => {
    const caller = newCaller();
    for (let calls = 0; calls < 5; calls++) {
      await visit("/", { email: "" }, caller);
      await api("POST", "/verifications", {}, { key: null, headers: caller });
    }
    const page = await visit("/", { email: "jo@example.test" }, caller);
    expect(page).toMatchObject({
      status: 429,
      title: "Too many tries",
      text: expect.stringMatching(/in 60 minutes.*value="jo@example.test"/s),
    });
    expect(Number(page.headers["retry-after"])).toBeGreaterThan(3000);
  });

  test.each([
    [{ "sec-fetch-site": "cross-site", origin: "null" }, 403],
    [{ origin: "https://elsewhere.example" }, 403],
    [{ "sec-fetch-site": "same-site", origin: "https://app.acme.example" }, 303],
    [{ "sec-fetch-site": "same-origin", origin: "null" }, 303],
    [{ origin: url }, 303],
  ])("posted with %j gets %d", async (headers, status) => {
    expect((await visit("/", { email: uniqueEmail() }, headers)).status).toBe(status);
  });

  test("refuses a body over the limit with a page", async () => {
    const page = await visit("/", { email: "a".repeat(70_000) });
    expect(page).toMatchObject({ status: 413, title: "This form could not be accepted" });
  });

  test("hands its locale on to the waiting page and the mail", async () => {
    const email = uniqueEmail();
    const { headers } = await visit("/?locale=pt_BR", { email }, { "accept-language": "fr" });
    expect((await visit(headers.location)).headers["content-language"]).toBe("pt-BR");
    expect((await system.mailTo(email)).headers.get("content-language")).toBe("pt-BR");
  });
});
