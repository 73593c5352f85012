import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { expect, onTestFinished } from "vitest";
import which from "which";
import { startService } from "../../cli/local/service.ts";

/**
 * The code block of a page in docs/ that holds the first key of `swaps`. Each key is replaced by its value, which
 * is how a test moves a port or a path, and changes nothing else.
 */
export function documented(page, swaps) {
  const blocks = [...readFileSync(`docs/${page}`, "utf8").matchAll(/^```\w*\n(.*?)^```/gms)].map(
    ([, code]) => code,
  );
  let code = blocks.find((block) => block.includes(Object.keys(swaps)[0]));
  for (const [text, replacement] of Object.entries(swaps)) {
    expect(code).toContain(text);
    code = code.replaceAll(text, replacement);
  }
  return code;
}

/** Runs a server until the test ends. Debian keeps some outside an ordinary user's PATH. */
export async function startProgram([name, ...args], port, options = {}) {
  const program = which.sync(name, { path: `${process.env.PATH}:/usr/sbin` });
  async function accepts() {
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect");
    socket.destroy();
    return true;
  }
  const service = await startService(name, [program, ...args], accepts, options);
  onTestFinished(service.stop);
  return service;
}
