import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { TLSSocket } from "node:tls";
import pg from "pg";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startServer } from "../../chaos/rig/cluster.ts";
import { checkDatabase } from "../../cli/doctor/database.ts";
import { run } from "../../cli/local/programs.ts";
import { Client } from "../../lib/db/client.ts";
import { connectionConfig } from "../../lib/db/connection-config.ts";
import { migrate } from "../../lib/db/migrate.ts";
import { administer } from "../support/administer.ts";
import { runCommand } from "../support/command.ts";
import { scratchFolder } from "../support/files.ts";
import { systemForTest, uniqueEmail } from "../support/system.ts";

const server = await startServer();
afterAll(server.stop);
const data = join(server.home, "data");
const withoutTls = await checkDatabase(`${server.url}?sslmode=require`);
await migrate(`${server.url}?sslmode=prefer`);
const preferredInVain = await checkDatabase(`${server.url}?sslmode=prefer`);

// The certificate names localhost, and the server is reached as 127.0.0.1 too.
const NEW = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
await run(
  "sh",
  [
    "-ec",
    `${NEW} -subj /CN=ours -keyout ours.key -out ours.crt
     ${NEW} -subj /CN=other -keyout other.key -out other.crt
     ${NEW} -subj /CN=localhost -addext subjectAltName=DNS:localhost -CA ours.crt -CAkey ours.key -keyout server.key -out server.crt
     chown --reference=. server.key`,
  ],
  { cwd: data },
);
await server.set({ ssl: "on" });
await server.query(`
  create role by_trust login; create role by_password login password 'pw'; create role by_scram login password 'pw';
  set password_encryption = md5; create role by_md5 login password 'pw'; reset password_encryption`);
await writeFile(
  join(data, "pg_hba.conf"),
  `hostssl all by_trust all trust
   hostssl all by_password all password
   hostssl all by_md5 all md5
   hostnossl all by_scram all scram-sha-256
   hostssl postgres,fresh all all scram-sha-256
   hostnossl template1 all all scram-sha-256
  `,
);
await server.query("select pg_reload_conf()");

const urlOf = (query, host = "127.0.0.1") =>
  `${server.url.replace("127.0.0.1", host)}?${query.replace(/\w+\.crt/, (file) => join(data, file))}`;

const psqlConnects = (url) =>
  run("psql", [url, "--command=select"], { env: { PATH: process.env.PATH, HOME: scratchFolder() } }).then(
    () => true,
    () => false,
  );

test.each([
  ["sslmode=prefer", "127.0.0.1"],
  ["sslmode=require", "127.0.0.1"],
  ["sslmode=require&channel_binding=require", "127.0.0.1"],
  ["channel_binding=require", "127.0.0.1"],
  ["sslmode=require&sslrootcert=ours.crt", "127.0.0.1"],
  ["sslmode=verify-ca&sslrootcert=ours.crt", "127.0.0.1"],
  ["sslmode=verify-full&sslrootcert=ours.crt", "localhost"],
])("%s connects to %s, as psql does", async (query, host) => {
  expect(await psqlConnects(urlOf(query, host))).toBe(true);
  expect((await checkDatabase(urlOf(query, host))).database[0].level).toBe("ok");
});

test.each([
  ["sslmode=disable", "Add sslmode=require"],
  ["sslmode=requir", "sslmode must be one of"],
  ["sslmode=require&channel_binding=requir", "channel_binding must be one of"],
  ["sslmode=verify-ca", "add sslrootcert=FILE"],
  ["sslmode=verify-full", "Add sslrootcert=FILE"],
  ["sslmode=verify-full&sslrootcert=system", "Add sslrootcert=FILE"],
  ["sslmode=require&sslrootcert=other.crt", "Add sslrootcert=FILE"],
  ["sslmode=verify-ca&sslrootcert=other.crt", "Add sslrootcert=FILE"],
  ["sslmode=verify-ca&sslrootcert=absent.crt", "absent.crt"],
  ["sslmode=verify-full&sslrootcert=ours.crt", "Put the host that the certificate names"],
])("%s fails as in psql, with the words: %s", async (query, words) => {
  expect(await psqlConnects(urlOf(query))).toBe(false);
  const told = JSON.stringify((await checkDatabase(urlOf(query))).database);
  expect(told).toContain(words);
  expect(told).not.toContain("password");
  await expect(migrate(urlOf(query))).rejects.toMatchObject({
    name: "OperatorError",
    message: expect.stringContaining(words),
  });
});

test.each([
  ["by_trust", "sslmode=require"],
  ["by_password", "sslmode=require"],
  ["by_md5", "sslmode=require"],
  ["by_scram", "sslmode=disable"],
])("channel_binding=require refuses the sign-in %s with %s, as psql does", async (role, query) => {
  const url = (binding) => urlOf(`${query}&channel_binding=${binding}`).replace(/\/\/.*@/, `//${role}:pw@`);
  const client = await new Client(connectionConfig(url("prefer"))).connect();
  await client.end();
  expect([await psqlConnects(url("prefer")), await psqlConnects(url("require"))]).toEqual([true, false]);
  const words = "take channel_binding=require out of DATABASE_URL";
  expect(JSON.stringify((await checkDatabase(url("require"))).database)).toContain(words);
  await expect(migrate(url("require"))).rejects.toThrow(words);
});

/** Gives all that a client which requires channel binding sends to a server of ours, after the start-up message. */
async function sentToImpostor(...answers) {
  const [key, cert] = await Promise.all(["other.key", "other.crt"].map((file) => readFile(join(data, file))));
  const { promise, resolve } = Promise.withResolvers();
  const impostor = createServer((plain) =>
    plain.once("data", () => {
      plain.write("S");
      const heard = [];
      const socket = new TLSSocket(plain, { isServer: true, key, cert });
      socket.on("error", () => {}).on("close", () => resolve(heard.slice(1).join("")));
      socket.on("data", (chunk) =>
        socket.write(answers[heard.push(String(chunk)) - 1]?.(String(chunk)) ?? ""),
      );
    }),
  ).listen(0, "127.0.0.1");
  onTestFinished(() => void impostor.close());
  await once(impostor, "listening");
  const url = `postgres://app:hunter2@127.0.0.1:${impostor.address().port}/app?channel_binding=require`;
  const pool = new pg.Pool(connectionConfig(url));
  await expect(pool.query("select 'private'")).rejects.toThrow(/channel binding|signature/);
  return promise;
}

const byte = String.fromCharCode;
const signIn = (code, text = "") => `R\0\0\0${byte(8 + text.length)}\0\0\0${byte(code)}${text}`;
const READY = `${signIn(0)}Z\0\0\0\x05I`;

test.each([
  ["asks for the password", signIn(3)],
  ["offers SCRAM without binding", signIn(10, "SCRAM-SHA-256\0\0")],
  ["is ready at once", READY],
])("a server that %s is told nothing", async (_, answer) => {
  expect(await sentToImpostor(() => answer)).toBe("");
});

test.each([
  ["skips", READY],
  ["makes up", signIn(12, "v=AAAA") + READY],
])("a server that %s its proof is sent no statement", async (_, last) => {
  const sent = await sentToImpostor(
    () => signIn(10, "SCRAM-SHA-256-PLUS\0\0"),
    (first) => signIn(11, `r=${first.split("r=").at(-1)}x,s=AAAA,i=1`),
    () => last,
  );
  expect(sent).toMatch(/p=tls-server-end-point.*,p=/s);
  expect(sent).not.toContain("private");
});

test("a server without TLS is named as the cause", () => {
  expect(JSON.stringify(withoutTls.database)).toContain("Turn TLS on in PostgreSQL");
});

test("where TLS is only preferred, a server without it works, and the doctor warns", async () => {
  const warning = expect.objectContaining({ level: "warning", text: expect.stringContaining("clear text") });
  expect(preferredInVain.database[0].level).toBe("ok");
  expect(preferredInVain.database).toContainEqual(warning);
  expect((await checkDatabase(urlOf("sslmode=prefer"))).database).not.toContainEqual(warning);
});

test("without sslmode, a server that is not known to be on this machine gets TLS", async () => {
  // In capitals, the name still leads to our server, which takes only TLS.
  expect((await checkDatabase(urlOf("", "LOCALHOST"))).database[0].level).toBe("ok");
  expect(JSON.stringify(await checkDatabase(urlOf("", "127.0.0.1")))).toContain("Add sslmode=require");
});

test("where pg_hba.conf has only hostnossl, the error names sslmode=disable", async () => {
  const url = urlOf("sslmode=prefer").replace("/postgres?", "/template1?");
  await expect(migrate(url)).rejects.toThrow("put sslmode=disable");
});

test.each([
  ["hangs up", ""],
  ["answers in clear text", "This is no handshake"],
])("where a server offers TLS and then %s, the error names sslmode=disable", async (_, answer) => {
  const broken = createServer((socket) =>
    socket.on("error", () => {}).once("data", () => socket.once("data", () => socket.end(answer)).write("S")),
  ).listen(0, "127.0.0.1");
  onTestFinished(() => void broken.close());
  await once(broken, "listening");
  const url = `postgres://app@127.0.0.1:${broken.address().port}/app?sslmode=prefer`;
  await expect(migrate(url)).rejects.toThrow("put sslmode=disable");
});

test("a private authority works from .env, for every connection of a migration and a worker", async () => {
  await administer(urlOf("sslmode=no-verify"), "create database fresh");
  const DATABASE_URL = urlOf(
    "sslmode=verify-full&sslrootcert=ours.crt&channel_binding=require",
    "localhost",
  ).replace("/postgres?", "/fresh?");
  const cwd = scratchFolder({ ".env": `DATABASE_URL=${DATABASE_URL}\n` });
  expect(await runCommand(["migrate"], {}, { cwd })).toMatchObject({ code: 0, stderr: "" });

  const system = await systemForTest({ DATABASE_URL });
  const email = uniqueEmail();
  await system.request(email);
  await system.mailTo(email);
  expect(system.logs.filter((line) => !line.includes('"level":"info"'))).toEqual([]);
});
