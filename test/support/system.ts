import { randomUUID } from "node:crypto";
import { simpleParser } from "mailparser";
import { afterAll, expect, onTestFinished, vi } from "vitest";
import { startRelay } from "../../cli/local/relay.ts";
import { parseAddress } from "../../lib/base/address.ts";
import { readSettings, settingsSchema } from "../../lib/config/settings.ts";
import { findAttempts } from "../../lib/history/attempts.ts";
import { createLog } from "../../lib/observability/log.ts";
import { createRuntime } from "../../lib/runtime.ts";
import { startWorker } from "../../worker/main.ts";
import { hostApp } from "./callers.ts";
import { createDatabase } from "./database.ts";

export const uniqueEmail = () => `person-${randomUUID().slice(0, 13)}@example.test`;

/** Settings under which no budget is ever spent. */
export const NO_BUDGETS = Object.fromEntries(
  Object.keys(settingsSchema.shape)
    .filter((name) => name.startsWith("POSTPROOF_LIMIT_"))
    .map((name) => [name, "999999/1h"]),
);

/** `expect.poll` needs the current test, and there is none once a concurrent one has ended. */
const eventually = (assertion) => vi.waitFor(assertion, { timeout: 30_000, interval: 20 });

async function readMail({ to, raw }) {
  const { text, html, headers, messageId, subject } = await simpleParser(raw);
  return {
    to,
    raw,
    text,
    html,
    headers,
    messageId,
    subject,
    link: /^\S+\/v\/\w+$/m.exec(text)?.[0],
    token: /\/v\/(\w+)$/m.exec(text)?.[1],
    code: /^\d{6}$/m.exec(text)?.[0],
  };
}

/**
 * The product in this process, on a database and an SMTP relay of its own, with no web server.
 * `stopWith` is given the clean-up: `onTestFinished` inside a test, `afterAll` at the top of a file.
 */
async function startSystem(
  stopWith,
  overrides = {},
  { worker = true, relayOptions = undefined, beforeAccepting = () => {} } = {},
) {
  const running = new AsyncDisposableStack();
  stopWith(() => running.disposeAsync());
  const hold = (part) => running.adopt(part, () => part.stop());
  const database = running.adopt(await createDatabase(), ({ drop }) => drop());
  const mails = [];
  async function receive(mail) {
    mails.push(await readMail(mail));
    return beforeAccepting();
  }
  const relay = hold(await startRelay(receive, relayOptions));
  const environment = {
    DATABASE_URL: database.url,
    SMTP_URL: relay.url,
    MAIL_FROM: "Acme <verify@acme.example>",
    PUBLIC_URL: "https://verify.acme.example",
    POSTPROOF_SECRET: "a secret that only these tests ever use",
    POSTPROOF_TRUSTED_PROXIES: "none",
    PORT: "0",
    ...overrides,
  };
  const logs = [];

  /** As another process would have, with a pool and sets of its own. */
  async function addRuntime(more = {}) {
    const log = createLog({ write: (line) => logs.push(line) });
    const runtime = await createRuntime(readSettings({ ...environment, ...more }), log);
    return running.adopt(runtime, () => runtime.close());
  }
  const addWorker = async (more = {}) => hold(await startWorker(await addRuntime(more)));
  const runtime = await addRuntime();
  const { operations } = runtime;
  const mailsTo = (email) => mails.filter((mail) => mail.to[0].toLowerCase() === email.toLowerCase());
  const story = async (requestId, app = "default") =>
    (await findAttempts(runtime, { app }, { by: "requestId", value: requestId })).attempts;
  const call = (more) => ({ caller: hostApp(), ...more });

  const system = {
    runtime,
    environment,
    relay,
    mails,
    logs,
    hold,
    addRuntime,
    addWorker,
    worker: worker ? await addWorker() : undefined,
    sql: runtime.db.query,
    mailsTo,
    /** The attempts of a request ID's verification, oldest first. */
    story,
    request: (email, more = {}, via = runtime) =>
      via.operations.request(call({ address: parseAddress(email), ...more })),
    resend: (requestId, more = {}) => operations.resend(call({ requestId, ...more })),
    confirm: (proof, via = runtime) => via.operations.confirm(call(proof)),
    cancel: (requestId) => operations.cancel(call({ requestId })),
    status: (requestId) => operations.status(call({ requestId })),
    /** Waits for the address's `number`th mail. */
    async mailTo(email, number = 1) {
      await eventually(() => expect(mailsTo(email).length).toBeGreaterThanOrEqual(number));
      return mailsTo(email)[number - 1];
    },
    /** Waits until the request ID's own attempt matches, and gives it. */
    async attemptOnce(requestId, expected, app = "default") {
      const own = async () =>
        (await story(requestId, app)).find((attempt) => attempt.request_id === requestId);
      await eventually(async () => expect(await own()).toMatchObject(expected));
      return own();
    },
    /** A request for a new address whose mail is sent: the mail, with `email`, `requestId` and `attemptId`. */
    async mailed(more = {}) {
      const email = uniqueEmail();
      const { requestId } = await system.request(email, more);
      const { id } = await system.attemptOnce(requestId, { status: "sent" }, more.caller?.app);
      return { ...mailsTo(email)[0], email, requestId, attemptId: id };
    },
  };
  return system;
}

export const systemForTest = (...options) => startSystem(onTestFinished, ...options);
export const systemForFile = (...options) => startSystem(afterAll, ...options);
