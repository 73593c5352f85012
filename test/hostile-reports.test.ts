import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { MAX_UNSIGNED_BYTES } from "../lib/providers/report.ts";
import { hostileJson } from "./support/hostile.ts";
import { STAND_INS } from "./support/providers.ts";
import { standInForSns } from "./support/sns-host.ts";
import { systemForFile, uniqueEmail } from "./support/system.ts";
import { addWeb } from "./support/web.ts";

const standIns = Object.entries(STAND_INS).map(([name, make]) => [name, make()]);
const amazon = await standInForSns(Object.fromEntries(standIns).ses.certificate);
const system = await systemForFile(
  Object.assign({}, amazon.settings, ...standIns.map(([, { settings }]) => settings)),
  {
    worker: false,
  },
);
const { api } = await addWeb(system);

const post = (name, { body, headers }) =>
  api("POST", `/provider-events/${name}`, body, { key: null, headers });

/** Each copy of `value` in which one part, at any depth, is `bad`. */
function* withOnePart(value, bad) {
  yield bad;
  if (typeof value !== "object" || value === null) return;
  for (const [name, part] of Object.entries(value)) {
    for (const changed of withOnePart(part, bad))
      yield Object.assign(structuredClone(value), { [name]: changed });
  }
}

test.each(standIns)("a report that %s has signed may hold anything", async (name, { event, sign }) => {
  const [email, worker] = [uniqueEmail(), await system.addWorker({ POSTPROOF_MAIL_PROVIDER: name })];
  await system.attemptOnce((await system.request(email)).requestId, { status: "sent" });
  await worker.stop();
  const sound = event(await system.mailTo(email), "blocked", "id-1");
  // A stand-in signs what it can write, which leaves out the deepest nesting.
  const generated = (await fc.sample(hostileJson([email]), { seed: 1, numRuns: 8 })).filter(
    (json) => json.length < 9000,
  );
  for (const bad of ["\0", "\ud800", "x".repeat(20_000), ...generated.map((json) => JSON.parse(json))]) {
    const answers = await Promise.all(
      [...withOnePart(sound, bad)].map((one) => post(name, sign(one, new Date()))),
    );
    expect(
      answers.filter(({ status }) => status !== 200 && status !== 422),
      JSON.stringify(bad).slice(0, 80),
    ).toEqual([]);
  }
});

test.each([...standIns.map(([name]) => name), "none"])(
  "a stranger's large body for %s is never parsed",
  async (name) => {
    const parse = vi.spyOn(JSON, "parse");
    onTestFinished(() => parse.mockRestore());
    const body = `[${"{},".repeat(MAX_UNSIGNED_BYTES / 3)}{}]`;
    expect((await post(name, { body })).status).toBe(name === "none" ? 404 : 401);
    expect(parse.mock.calls.some(([text]) => text === body)).toBe(false);
  },
);
