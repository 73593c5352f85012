import { createTransport } from "nodemailer";
import { builtInInbox } from "../cli/local/inbox/built-in.ts";
import { findMailpit } from "../cli/local/inbox/mailpit.ts";
import { startInbox } from "../cli/local/inbox/start.ts";
import { startRelay } from "../cli/local/relay.ts";
import { createKit, expect, test } from "../lib/testing/index.ts";
import { expectPage, ownStack, press } from "./support/pages.ts";

const PROGRAMS = { "built-in": async () => builtInInbox, Mailpit: findMailpit };

async function start(running, name) {
  const program = await PROGRAMS[name]();
  // `.ci/run` installs it, and runs this file with it.
  test.skip(!program, "This machine has no Mailpit.");
  return running.adopt(await startInbox({ program }), (inbox) => inbox.stop());
}

for (const name of Object.keys(PROGRAMS)) {
  test(`${name}: a plain click on the mail's button leads to "Email verified"`, async ({ page, context }) => {
    await using running = new AsyncDisposableStack();
    const inbox = await start(running, name);
    const kit = (await ownStack(running, { SMTP_URL: inbox.smtpUrl, MAILPIT_URL: inbox.url })).newKit();
    const request = await kit.request();
    const { subject } = await kit.waitForMail();

    await page.goto(inbox.url);
    await page.getByRole("link").filter({ hasText: subject }).click();
    await page.waitForURL(/\/view\//);
    const opened = context.waitForEvent("page");
    await page.frameLocator("iframe").getByRole("link", { name: "Verify email address" }).click();
    await press(await opened, "Confirm email address");
    await expectPage(await opened, "Email verified");
    expect((await kit.client.status(request.request_id)).status).toBe("verified");
  });
}

test("the kit and the API give the same mail from either inbox", async () => {
  await using running = new AsyncDisposableStack();
  const inboxes = [await start(running, "Mailpit"), await start(running, "built-in")];
  const toBoth = await startRelay(({ from, to, raw }) =>
    Promise.all(
      inboxes.map(({ smtpUrl }) => createTransport(smtpUrl).sendMail({ envelope: { from, to }, raw })),
    ),
  );
  running.defer(toBoth.stop);
  const settings = { SMTP_URL: toBoth.url, MAIL_FROM: "Bücher <verify@example.test>" };
  const { stack } = await ownStack(running, settings);
  const kits = inboxes.map(({ url }) => createKit({ env: { ...stack.env, MAILPIT_URL: url } }));

  const cases = [
    ["Fay+shop@straße.example.test", "de", "Fay+shop@xn--strae-oqa.example.test"],
    ["zoë@example.test", "ja", "zoë@example.test"],
  ];
  for (const [email, locale, mailed] of cases) {
    const request = await kits[0].request({ email, locale, user_id: null });
    const [theirs, ours] = await Promise.all(kits.map((kit) => kit.waitForMail(request)));
    const own = { id: expect.any(String), attempt: expect.anything() };
    expect(ours).toEqual({ ...theirs, ...own, headers: { ...theirs.headers, received: expect.any(String) } });
    expect(ours.to).toEqual([mailed]);
    expect(Object.keys(ours.headers)).toEqual(expect.arrayContaining(["from", "to", "date", "message-id"]));
  }

  const ask = (path) =>
    Promise.all(inboxes.map(async ({ url }) => (await fetch(`${url}/api/v1/${path}`)).json()));
  const withoutOwn = ({ ID, Created, Text, HTML, ...shared }) => shared;
  const searches = {
    "to:FAY%2Bshop@": 1,
    "subject:%22E-Mail-Adresse%22": 1,
    "message-id:@": 2,
    "addressed:verify@": 2,
    "to:nobody": 0,
  };
  for (const [query, count] of Object.entries(searches)) {
    const [theirs, ours] = await ask(`search?query=${query}`);
    expect(theirs).toMatchObject({ ...ours, messages: ours.messages.map(withoutOwn) });
    expect(ours.messages_count, query).toBe(count);
  }
  const [theirs, ours] = await ask("message/latest");
  expect(theirs).toMatchObject(withoutOwn(ours));
  for (const part of ["Text", "HTML"])
    expect(ours[part].trim()).toBe(theirs[part].replaceAll("\r", "").trim());
});

test("the built-in inbox shows a mail's markup as text, runs none of its scripts, and names what it lacks", async ({
  page,
}) => {
  await using running = new AsyncDisposableStack();
  const inbox = await start(running, "built-in");
  await page.goto(inbox.url);
  await expect(page.getByText("No mail yet")).toBeVisible();
  const mail = {
    subject: "<b>Bold</b> & more",
    text: "<i>plain</i>",
    html: '<p>as sent</p><script>document.body.textContent = "ran"</script>',
  };
  await createTransport(inbox.smtpUrl).sendMail({ from: "a@example.test", to: "b@example.test", ...mail });

  await expect(page.getByRole("heading", { name: mail.subject })).toBeVisible();
  await expect(page.frameLocator("iframe").getByText("as sent")).toBeVisible();
  await page.getByRole("link", { name: "Text" }).click();
  await expect(page.getByText(mail.text)).toBeVisible();
  for (const path of ["search?query=is:unread", "message/latest/html-check"]) {
    const answer = await fetch(`${inbox.url}/api/v1/${path}`);
    expect([answer.ok, await answer.text()]).toEqual([
      false,
      expect.stringContaining("put `mailpit` on PATH"),
    ]);
  }
});
