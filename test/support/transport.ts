import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createComposer } from "../../lib/mail/compose.ts";
import { sampleMail } from "../../lib/mail/sample-mail.ts";
import { openTransport } from "../../lib/providers/open-transport.ts";
import { scratchFolder } from "./files.ts";
import { offlineSettings } from "./offline-settings.ts";

/** Stops a server, or closes a client, at the end of the test. */
export function held(part) {
  onTestFinished(() => (part.stop ?? part.close)());
  return part;
}

/** The first route's transport by itself, with no database and no worker. */
export function transportForTest(given) {
  const settings = offlineSettings({ MAIL_FROM: "Acme <verify@acme.example>", ...given });
  const [route] = settings.routes;
  const composer = createComposer(settings);
  const transport = held(openTransport(route, settings));
  const compose = (to = "fay@example.test") =>
    composer.compose({ ...sampleMail("both", "en"), outboxId: randomUUID(), to }, route);
  const send = (mail = compose(), control = {}) =>
    transport.send(mail, { mayHandOver: () => true, onCutOff() {}, ...control });
  /** A try that is under way, with the means to cut it off. */
  function begin(mail = compose()) {
    const { promise, resolve } = Promise.withResolvers();
    const outcome = send(mail, { onCutOff: resolve });
    return { outcome, cutOff: () => promise.then((cutOff) => cutOff("Cut off")).then(() => outcome) };
  }
  return { transport, compose, send, begin };
}

/** A certificate that is its own authority. */
export function privateCertificate(names = "IP:127.0.0.1") {
  const folder = scratchFolder();
  const [keyFile, file] = [join(folder, "key.pem"), join(folder, "ca.pem")];
  const options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=Acme".split(
    " ",
  );
  execFileSync(
    "openssl",
    [...options, "-addext", `subjectAltName=${names}`, "-keyout", keyFile, "-out", file],
    { stdio: "pipe" },
  );
  return { file, tls: { key: readFileSync(keyFile), cert: readFileSync(file) } };
}
