import { resolve } from "node:path";
import { OperatorError } from "../../lib/base/operator-error.ts";
import { readyLine } from "../../lib/testing/stack-process.ts";
import { untilSignalled } from "../until-signalled.ts";
import { banner, environmentFile } from "./banner.ts";
import { DATA_FOLDER, openDataFolder } from "./data-folder.ts";
import { isLocalSetting, leftOutNotice, localEnvironment } from "./environment.ts";
import { SETTINGS_FILE } from "./running-stack.ts";
import { type LocalStack, startStack } from "./stack.ts";

// All of a run's tests come from one IP address, and often use qa+1@, qa+2@ and so on.
// The budgets of one address or verification stay as they are.
const TEST_BUDGETS = {
  POSTPROOF_LIMIT_MAIL_PER_INBOX: "1000000/1m",
  POSTPROOF_LIMIT_REQUEST_PER_IP: "1000000/1m",
  POSTPROOF_LIMIT_CONFIRM_PER_IP: "1000000/1m",
  POSTPROOF_LIMIT_PUBLIC_MAIL: "1000000/1m",
};

/** Keeps the stack up until a signal or a crash, then stops its parts in reverse order, as a failed start does. */
async function supervise(start: (running: AsyncDisposableStack) => Promise<LocalStack>) {
  const signalled = untilSignalled();
  await using running = new AsyncDisposableStack();
  const crash = await Promise.race([(await start(running)).crashed, signalled]);
  if (crash) throw crash;
}

export const runLocal = (settingsFile?: string) =>
  supervise(async (running) => {
    const { given, leftOut } = localEnvironment(settingsFile);
    if (leftOut.length > 0) console.log(leftOutNotice(leftOut));
    const home = running.adopt(await openDataFolder(resolve(DATA_FOLDER)), (home) => home.stop());
    const POSTPROOF_PUBLIC_REQUESTS = given.POSTPROOF_PUBLIC_REQUESTS?.trim() || "true";
    const stack = await startStack(running, { ...given, POSTPROOF_PUBLIC_REQUESTS }, { home });
    await home.write("env", environmentFile(stack));
    await home.write(SETTINGS_FILE, JSON.stringify(stack.values));
    console.log(await banner(stack));
    return stack;
  });

/** The other end of `withPostproof` and `startPostproof`. It also stops when its standard input closes. */
export const runTestStack = () =>
  supervise(async (running) => {
    const { backupRoute, ...given } = JSON.parse(process.env.POSTPROOF_TEST_STACK ?? "{}");
    const unknown = Object.keys(given).filter((name) => !isLocalSetting(name));
    if (unknown.length > 0)
      throw new OperatorError(`Postproof has no setting named ${unknown.join(" or ")}.`);
    // Libraries would read the host app's.
    for (const name of Object.keys(process.env))
      if (/^(PG|OTEL_|NODE_PG_|AWS_)/.test(name)) delete process.env[name];
    process.stdin.on("end", () => process.emit("SIGTERM")).resume();
    running.defer(() => void process.stdin.destroy());

    const texts = Object.entries(given).map(([name, value]) => [name, String(value)]);
    const stack = await startStack(
      running,
      { ...TEST_BUDGETS, ...Object.fromEntries(texts) },
      { backupRoute },
    );
    process.stdout.write(readyLine(stack.variables));
    return stack;
  });
