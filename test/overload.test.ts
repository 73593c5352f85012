import { expect, test } from "vitest";
import { startProxy } from "../chaos/rig/proxy.ts";
import { systemForTest, uniqueEmail } from "./support/system.ts";
import { addWeb } from "./support/web.ts";

const WRONG_CODES = 300;
const SIGN_UPS = 140;
const CLASS_SIZE = 40;

const countOf = (answers) =>
  Object.fromEntries(
    Map.groupBy(answers, ({ status }) => status)
      .entries()
      .map(([status, group]) => [status, group.length]),
  );

test("300 wrong codes for one request ID cost no sign-up with a key, and none of a class without one", async () => {
  const system = await systemForTest(
    { POSTPROOF_PUBLIC_REQUESTS: "true", POSTPROOF_TRUSTED_PROXIES: "1" },
    { worker: false },
  );
  const network = await startProxy(system.environment.DATABASE_URL, { delayMs: 2 });
  system.hold(network);
  const { api } = await addWeb({
    ...system,
    runtime: await system.addRuntime({ DATABASE_URL: network.url }),
  });
  const from = (ip) => ({ key: null, headers: { "x-forwarded-for": ip } });
  const signUp = (caller) => api("POST", "/verifications", { email: uniqueEmail() }, caller);
  const { request_id } = (await signUp()).body;

  const guess = () =>
    api("POST", "/verifications/confirm", { request_id, code: "000000" }, from("192.0.2.1"));
  let flooding = true;
  const flood = Promise.all(Array.from({ length: WRONG_CODES }, guess)).finally(() => (flooding = false));
  const [withKey, ofClass] = [[], []];
  while (flooding || withKey.length < SIGN_UPS) {
    const hasPupil = withKey.length % 3 === 0 && ofClass.length < CLASS_SIZE;
    if (hasPupil) ofClass.push(signUp(from("198.51.100.1")));
    withKey.push(await signUp());
  }
  await flood;
  expect({ withKey: countOf(withKey), ofClass: countOf(await Promise.all(ofClass)) }).toEqual({
    withKey: { 202: withKey.length },
    ofClass: { 202: CLASS_SIZE },
  });
});
