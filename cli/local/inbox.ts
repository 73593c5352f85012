import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import which from "which";
import { fromCondaForge, fromNpm } from "./downloads.ts";
import { freePort, LOOPBACK } from "./ports.ts";
import { type Service, startService } from "./service.ts";

export type LocalInbox = Service & { name: "Mailpit" | "MailDev"; url: string; smtpUrl: string };

type Place = { folder: string; httpPort: number; smtpPort: number };
type Program = { name: LocalInbox["name"]; command: [string, ...string[]]; readyPath: string };

function mailpit(program: string, { folder, httpPort, smtpPort }: Place): Program {
  const addresses = ["--listen", `${LOOPBACK}:${httpPort}`, "--smtp", `${LOOPBACK}:${smtpPort}`];
  const storage = ["--database", join(folder, "mailpit.db"), "--max", "0", "--compression", "0"];
  const offline = ["--smtp-disable-rdns", "--disable-version-check"];
  return { name: "Mailpit", command: [program, ...addresses, ...storage, ...offline], readyPath: "/readyz" };
}

async function maildev({ folder, httpPort, smtpPort }: Place): Promise<Program> {
  const script = join(await fromNpm("maildev", "3.0.0"), "maildev/dist/bin/maildev.js");
  const web = ["--web-ip", LOOPBACK, "--web", String(httpPort)];
  const smtp = ["--ip", LOOPBACK, "--smtp", String(smtpPort)];
  return {
    name: "MailDev",
    command: [process.execPath, script, ...web, ...smtp, "--mail-directory", folder],
    readyPath: "/api/healthz",
  };
}

async function findInbox(place: Place): Promise<Program> {
  const onPath = which.sync("mailpit", { nothrow: true });
  if (onPath) return mailpit(onPath, place);
  const conda = await fromCondaForge("mailpit", ">=1.20");
  return conda ? mailpit(join(conda, "mailpit"), place) : maildev(place);
}

/** Starts an inbox on loopback. It keeps its mail in `folder`; without one the mail goes when it stops. */
export async function startInbox(options: { folder?: string; usualPort?: number } = {}): Promise<LocalInbox> {
  const folder = options.folder ?? (await mkdtemp(join(tmpdir(), "postproof-inbox-")));
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const place = { folder, httpPort: await freePort(options.usualPort), smtpPort: await freePort() };
  const { name, command, readyPath } = await findInbox(place);
  const url = `http://${LOOPBACK}:${place.httpPort}`;
  // Both programs can be told through the environment to pass mail on to the outside world.
  const env = { ...process.env };
  for (const name of Object.keys(env)) if (/^(MP|MAILDEV)_/.test(name)) delete env[name];
  const service = await startService(name, command, async () => (await fetch(url + readyPath)).ok, {
    cwd: folder,
    env,
  });

  async function stop() {
    await service.stop();
    if (!options.folder) await rm(folder, { recursive: true, force: true });
  }
  return { ...service, name, url, smtpUrl: `smtp://${LOOPBACK}:${place.smtpPort}`, stop };
}
