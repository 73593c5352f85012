import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import {
  COMMAND,
  readyPattern,
  START_TIMEOUT_MS,
  type StackOptions,
  type StackVariables,
  stackEnvironment,
} from "./stack-process.ts";

export type Stack = {
  /** For the app under test and for `createKit`. */
  env: StackVariables;
  /** The JSON lines that the stack has logged. */
  logs: string[];
  stop(): Promise<void>;
};

/** A throwaway Postproof for any test runner. It is removed on `stop`, or when this process ends. */
export async function startPostproof(options: StackOptions = {}): Promise<Stack> {
  const child = spawn(process.execPath, [COMMAND, "test-stack"], {
    env: { ...process.env, ...stackEnvironment(options) },
  });
  const ready = readyPattern(options);
  const closed = once(child, "close");
  const logs: string[] = [];
  let complaints = "";
  child.stderr.on("data", (text) => {
    complaints += text;
  });

  let deadline: NodeJS.Timeout | undefined;
  const started = new Promise<StackVariables>((resolve, reject) => {
    const fail = (cause: string) => reject(new Error(`Postproof did not start:\n${complaints}${cause}`));
    createInterface(child.stdout).on("line", (line) => {
      const variables = ready.exec(`${line}\n`)?.groups;
      if (variables) resolve({ ...variables } as StackVariables);
      else if (line.startsWith("ready "))
        fail("Its command is of another version than this code. In a clone, run `npm run build`.");
      else logs.push(line);
    });
    closed.then(() => fail(""), reject);
    deadline = setTimeout(fail, START_TIMEOUT_MS, `It was not ready after ${START_TIMEOUT_MS / 1000} s.`);
  });

  async function stop() {
    child.stdin.end();
    await closed;
  }
  try {
    return { env: await started, logs, stop };
  } catch (error) {
    // A start that hangs may never end, so this does not wait.
    child.stdin.end();
    throw error;
  } finally {
    clearTimeout(deadline);
  }
}
