import { listen } from "../lib/http/listen.ts";
import { expect } from "../lib/testing/index.ts";
import { confirmByLink, expectPage, nextMail, ownStack, press, submitCode, test } from "./support/pages.ts";

// One stack serves the whole file.
test.describe.configure({ mode: "default" });

const QUERY = "?next=%2Fa%2fb+c&list[]=1&&empty=&x=a%20b";
// Not among the redirect origins: the host app may send people wherever it likes.
const NATIVE = "othershop://welcome";
const running = new AsyncDisposableStack();
const visits = [];
let app = "";
let own = null;

async function startSite(answer) {
  const { port } = running.adopt(await listen("127.0.0.1", 0, answer), ({ stop }) => stop());
  return `http://127.0.0.1:${port}`;
}

test.beforeAll(async () => {
  const signIn = await startSite((_, response) =>
    response.setHeader("content-type", "text/html").end("<h1>Sign in</h1>"),
  );
  // As many apps do, it sends the person on to a third origin.
  app = await startSite((request, response) => {
    visits.push({ url: request.url, referer: request.headers.referer });
    response.writeHead(302, { location: request.url.startsWith("/open") ? NATIVE : signIn }).end();
  });
  own = await ownStack(running, { POSTPROOF_REDIRECT_ORIGINS: `acmeapp://verified, ${app}` });
});
test.afterAll(() => running.disposeAsync());

const WAYS = {
  "the link": confirmByLink,
  async "the code"(page, mail, kit) {
    await page.goto(`${kit.url}/r/${mail.attempt.request_id}`);
    await submitCode(page, mail.code);
  },
  async "the link on another device"(page, mail, kit) {
    await page.goto(`${kit.url}/r/${mail.attempt.request_id}`);
    await kit.client.confirm({ token: mail.token });
  },
  async "a link that was used before"(page, mail, kit) {
    await kit.client.confirm({ token: mail.token });
    await page.goto(mail.link);
    await page.getByRole("link", { name: "Continue to Postproof" }).click();
  },
};

for (const [name, finish] of Object.entries(WAYS)) {
  test(`${name} leads to redirect_url, with its query intact and no Referer`, async ({ page }) => {
    const kit = own.newKit();
    const { request_id } = await kit.request({ redirect_url: `${app}/done${QUERY}` });
    const mail = await nextMail(kit);
    await finish(page, mail, kit);
    await expectPage(page, "Sign in");
    expect(visits.at(-1)).toEqual({ url: `/done${QUERY}&request_id=${request_id}`, referer: undefined });
    expect(own.stack.logs.join("\n")).not.toContain(mail.token);
  });
}

for (const javaScriptEnabled of [true, false]) {
  test.describe(`${javaScriptEnabled ? "with" : "without"} JavaScript`, () => {
    test.use({ javaScriptEnabled });
    for (const [way, isDirect] of [
      ["the link", true],
      ["the link", false],
      ["the code", false],
    ]) {
      test(`${way} opens a native app ${isDirect ? "directly" : "through the host's page"}`, async ({
        page,
      }) => {
        const kit = own.newKit();
        const redirect_url = isDirect ? "acmeapp://verified" : `${app}/open`;
        const { request_id } = await kit.request({ redirect_url });
        const target = `${redirect_url}?request_id=${request_id}`;
        const opened = page.waitForRequest((request) => request.url() === (isDirect ? target : NATIVE));
        await WAYS[way](page, await nextMail(kit), kit);
        await opened;
        // No such app is installed here, so this is what the person is left with.
        await expect(page.getByRole("link", { name: "Continue to Postproof" })).toHaveAttribute(
          "href",
          target,
        );
        await expect(page.getByRole("button")).toHaveCount(0);
      });
    }
  });
}

test("a wrong address ends the host app's request, and leads back to the app", async ({ page }) => {
  const kit = own.newKit();
  const { request_id } = await kit.request({ user_id: kit.userId });
  await page.goto(`${kit.url}/r/${request_id}`);
  await press(page, "Wrong address?");
  await expectPage(page, "Sign in");
  expect(visits.at(-1)).toEqual({ url: "/", referer: undefined });
  await expect(kit.client.resend(request_id)).rejects.toMatchObject({ code: "not_resendable" });
});

test("without public requests, the front page leads to the app", async ({ page }) => {
  await page.goto(own.newKit().url);
  await expect(page.getByRole("textbox")).toHaveCount(0);
  await page.getByRole("link", { name: "Back to Postproof" }).click();
  await expectPage(page, "Sign in");
});
