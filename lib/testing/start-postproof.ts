import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import {
  COMMAND,
  readyPattern,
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

  const env = await new Promise<StackVariables>((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => {
      const variables = ready.exec(`${line}\n`)?.groups;
      if (variables) resolve({ ...variables } as StackVariables);
      else logs.push(line);
    });
    closed.then(() => reject(new Error(`Postproof did not start:\n${complaints}`)), reject);
  });

  async function stop() {
    child.stdin.end();
    await closed;
  }
  return { env, logs, stop };
}
