import { join } from "node:path";
import which from "which";
import { fromCondaForge } from "../downloads.ts";
import { freePort, LOOPBACK } from "../ports.ts";
import { startService } from "../service.ts";
import type { InboxProgram } from "./program.ts";

const mailpitAt = (binary: string): InboxProgram => ({
  name: "Mailpit",
  async start(folder, httpPort) {
    const [http, smtp] = [`${LOOPBACK}:${httpPort}`, `${LOOPBACK}:${await freePort()}`];
    const storage = ["--database", join(folder, "mailpit.db"), "--max", "0", "--compression", "0"];
    const offline = ["--smtp-disable-rdns", "--disable-version-check"];
    // Mailpit can be told through the environment to pass mail on to the outside world.
    const env = { ...process.env };
    for (const name of Object.keys(env)) if (name.startsWith("MP_")) delete env[name];
    const service = await startService(
      "Mailpit",
      [binary, "--listen", http, "--smtp", smtp, ...storage, ...offline],
      async () => (await fetch(`http://${http}/readyz`)).ok,
      { cwd: folder, env },
    );
    return { ...service, smtpUrl: `smtp://${smtp}` };
  },
});

/** The Mailpit on PATH, or else conda-forge's. */
export async function findMailpit(): Promise<InboxProgram | undefined> {
  const onPath = which.sync("mailpit", { nothrow: true });
  if (onPath) return mailpitAt(onPath);
  const conda = await fromCondaForge("mailpit", ">=1.20");
  return conda ? mailpitAt(join(conda, "mailpit")) : undefined;
}
