import { once } from "node:events";
import { chmodSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { freePort } from "../../cli/local/ports.ts";
import { run } from "../../cli/local/programs.ts";
import { createKey } from "../../lib/api-keys/keys.ts";
import { runCommand, startCommand } from "../support/command.ts";
import { PASSWORD } from "../support/console.ts";
import { SOUND_ZONE, startDns } from "../support/dns.ts";
import { scratchFolder } from "../support/files.ts";
import { systemForTest, uniqueEmail } from "../support/system.ts";
import { documented, startProgram } from "./programs.ts";

const CERTIFICATE =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1";

/** `postproof serve` behind nginx, with TLS. */
async function startBehindNginx(settings = {}) {
  const [folder, port, PORT] = [scratchFolder(), await freePort(), await freePort()];
  const PUBLIC_URL = `https://127.0.0.1:${port}`;
  const system = await systemForTest(
    { PUBLIC_URL, PORT: String(PORT), POSTPROOF_TRUSTED_PROXIES: "127.0.0.1", ...settings },
    { worker: false },
  );
  const serve = startCommand(["serve"], system.environment);
  await run("openssl", CERTIFICATE.split(" "), { cwd: folder });
  const site = documented("production.md", {
    "listen 443": `listen 127.0.0.1:${port}`,
    "127.0.0.1:3000": `127.0.0.1:${PORT}`,
    "/etc/letsencrypt/live/verify.acme.example": folder,
    "/var/log/nginx": folder,
  });
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${name};`,
  );
  // Around the site, what Debian's nginx.conf has: logs that would take every path.
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; pid pid; error_log error.log; events {} http { ${paths.join(" ")} access_log access.log; gzip on; ${site} }`,
  );
  // Started by root, nginx's workers run as another user.
  chmodSync(folder, 0o755);
  await startProgram(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"], port);
  await serve.logged("web started");

  const ca = join(folder, "fullchain.pem");
  async function call(method, url, { body, ...options } = {}) {
    const sent = request(new URL(url, PUBLIC_URL), {
      method,
      ca: readFileSync(ca),
      servername: "",
      agent: false,
      ...options,
    });
    const [response] = await once(sent.end(body && JSON.stringify(body)), "response");
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  }
  const headers = { authorization: `Bearer ${await createKey(system.runtime.db, "tests")}` };
  const logs = () =>
    globSync(`${folder}/*.log`)
      .map((file) => readFileSync(file, "utf8"))
      .join("");
  return { system, serve, call, headers, ca, logs, PUBLIC_URL };
}

test("a person verifies through nginx, whose logs get no link and no request ID, even with Postproof down", async () => {
  const { system, serve, call, headers, logs, PUBLIC_URL } = await startBehindNginx();
  const email = uniqueEmail();
  const accepted = await call("POST", "/api/v1/verifications", { headers, body: { email, user_id: email } });
  const { request_id } = JSON.parse(accepted.text);
  const { link, token } = await system.mailTo(email);
  expect(await call("GET", link)).toMatchObject({ status: 200, text: expect.stringContaining("<form") });
  const confirmed = await call("POST", link, { headers: { origin: PUBLIC_URL, referer: link } });
  expect(confirmed.status).toBe(303);
  expect((await call("GET", confirmed.headers.location)).text).toContain("Email verified");
  expect((await call("GET", `/api/v1/users/${email}`, { headers })).text).toContain(email);

  await serve.stop();
  expect((await call("GET", link)).status).toBe(502);
  await expect.poll(logs).toContain(" 502 ");
  expect(logs()).toContain(accepted.headers["x-correlation-id"]);
  for (const secret of [token, request_id, email.split("@")[0]]) expect(logs()).not.toContain(secret);
});

test("each caller has a budget of its own, and a forged X-Forwarded-For gives no fresh one", async () => {
  const { call } = await startBehindNginx({
    POSTPROOF_PUBLIC_REQUESTS: "true",
    POSTPROOF_LIMIT_REQUEST_PER_IP: "1/1h",
  });
  const from = async (localAddress, headers = {}) =>
    (await call("POST", "/api/v1/verifications", { localAddress, headers, body: { email: uniqueEmail() } }))
      .status;
  expect(await from("127.0.0.2")).toBe(202);
  expect(await from("127.0.0.2", { "x-forwarded-for": "192.0.2.7" })).toBe(429);
  expect(await from("127.0.0.3")).toBe(202);
});

test("a batch of 4 MB passes, and Postproof's own limit answers for a single request", async () => {
  const { call, headers } = await startBehindNginx();
  const item = (bytes) => ({ email: uniqueEmail(), metadata: { note: "x".repeat(bytes) } });
  const items = Array.from({ length: 1000 }, () => item(4000));
  const batch = await call("POST", "/api/v1/verifications/batch", { headers, body: { items } });
  expect(JSON.parse(batch.text).results.filter((result) => result.request_id)).toHaveLength(1000);
  const single = await call("POST", "/api/v1/verifications", { headers, body: item(70_000) });
  expect(single).toMatchObject({ status: 413, text: expect.stringContaining("body_too_large") });
});

test("the first admin signs in to the console by the link that the command prints", async () => {
  const { system, call, PUBLIC_URL } = await startBehindNginx();
  const email = "you@acme.example";
  const { stdout } = await runCommand(["staff", "add", email, "--role", "admin"], system.environment);
  const link = new URL(/https:\S+/.exec(stdout)[0]);
  const post = (path, body, cookie = "") =>
    call("POST", `/admin/api/${path}`, { body, headers: { origin: PUBLIC_URL, cookie } });
  expect((await call("GET", link)).status).toBe(200);
  expect((await post("set-password", { token: link.hash.slice(1), password: PASSWORD })).status).toBe(200);
  const [cookie] = (await post("auth/sign-in/email", { email, password: PASSWORD })).headers["set-cookie"];
  expect(cookie).toMatch(/; Secure/);
  expect((await post("search", {}, cookie.split(";")[0])).status).toBe(200);
});

test("the doctor passes it, and fails a certificate that it cannot trust", async () => {
  const { system, ca } = await startBehindNginx();
  const doctor = async (more) =>
    runCommand(["doctor", "--dns-server", await startDns(SOUND_ZONE)], { ...system.environment, ...more });
  expect(await doctor({ NODE_EXTRA_CA_CERTS: ca })).toMatchObject({ code: 0 });
  expect(await doctor({})).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^fault +PUBLIC_URL .*certificate/m),
  });
});
