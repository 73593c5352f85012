import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort, LOOPBACK } from "../ports.ts";
import { builtInInbox } from "./built-in.ts";
import { findMailpit } from "./mailpit.ts";
import type { InboxProgram } from "./program.ts";

type Options = { folder?: string; usualPort?: number; program?: InboxProgram };

/**
 * Starts an inbox on loopback: Mailpit where it is at hand, or else the built-in one. It keeps its mail in
 * `folder`; without one the mail goes when it stops.
 */
export async function startInbox(options: Options = {}) {
  const program = options.program ?? (await findMailpit()) ?? builtInInbox;
  const folder = options.folder ?? (await mkdtemp(join(tmpdir(), "postproof-inbox-")));
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const httpPort = await freePort(options.usualPort);
  const service = await program.start(folder, httpPort);

  async function stop() {
    await service.stop();
    if (!options.folder) await rm(folder, { recursive: true, force: true });
  }
  return { ...service, name: program.name, url: `http://${LOOPBACK}:${httpPort}`, stop };
}
