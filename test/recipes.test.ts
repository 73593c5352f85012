import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { parseEnv } from "node:util";
import { expect, test, vi } from "vitest";
import { packagePath } from "../lib/base/package-path.ts";
import { runCommand } from "./support/command.ts";
import { scratchFolder } from "./support/files.ts";
import { systemForFile, uniqueEmail } from "./support/system.ts";
import { addWeb } from "./support/web.ts";

const page = readFileSync("docs/recipes.md", "utf8");
const blocks = (language) =>
  [...page.matchAll(/```(\w+)\n(.*?)```/gs)]
    .flatMap(([, tag, code]) => (tag === language ? code : []))
    .join("");

const system = await systemForFile({ ...parseEnv(blocks("dotenv")), POSTPROOF_LIMIT_REQUEST_PER_IP: "2/1h" });
const { url, apiKey, api } = await addWeb(system);
vi.stubEnv("POSTPROOF_URL", url).stubEnv("POSTPROOF_API_KEY", apiKey);
const client = pathToFileURL(packagePath("dist/esm/client.js")).href;
const code = Buffer.from(blocks("js").replace("postproof/client", client)).toString("base64");
const recipes = await import(`data:text/javascript;base64,${code}`);

const newUser = () => ({ id: randomUUID(), email: uniqueEmail() });
const textOf = async (address) => (await fetch(address)).text();
const pressConfirm = ({ token }) =>
  fetch(`${url}/v/${token}`, {
    method: "POST",
    body: new URLSearchParams({ intent: "confirm" }),
    redirect: "manual",
  });

async function knownUser() {
  const user = newUser();
  await recipes.putBack(user);
  return user;
}

test("an address is changed once the new one is proven, the old one is told, and it can be put back", async () => {
  const [user, email] = [await knownUser(), uniqueEmail()];
  const before = { ...user };
  expect(await textOf(await recipes.startChange(user, email))).toContain(email);
  await recipes.finishChange(user);
  expect(user).toEqual(before);

  await pressConfirm(await system.mailTo(email));
  await recipes.finishChange(user);
  expect(user.email).toBe(email);
  expect((await system.mailTo(before.email)).subject).toBe("Your email address for Acme was changed");

  await recipes.putBack(before);
  await recipes.finishChange(user);
  expect(user).toEqual(before);
});

test("a proof allows one deletion, of the workspace that it named, and the sixth in a row too", async () => {
  const user = await knownUser();
  const [session, oak, elm] = [{ userId: user.id }, { id: 1, name: "Oak" }, { id: 2, name: "Elm" }];
  for (const number of [1, 2, 3, 4, 5, 6]) {
    expect(await textOf(await recipes.askToDelete(session, oak))).toContain("Delete the workspace Oak");
    const mail = await system.mailTo(user.email, number);
    expect(await recipes.mayDelete(session, oak)).toBe(false);
    await pressConfirm(mail);
    for (const [workspace, may] of [
      [elm, false],
      [oak, true],
      [oak, false],
    ])
      expect(await recipes.mayDelete(session, workspace)).toBe(may);
  }
  expect(system.logs.join()).not.toContain("Oak");
});

test("the first mail's code works after the app has asked afresh, once", async () => {
  const user = newUser();
  await recipes.sendCode(user, user.email);
  const { code } = await system.mailTo(user.email);
  await recipes.sendCode(user, user.email);
  expect(await recipes.userOfCode(user.email, code)).toBe(user.id);
  expect(await recipes.userOfCode(user.email, code)).toBeUndefined();
});

test("the file is imported by the second command, and not by the first", async () => {
  const cwd = scratchFolder({ "users.csv": blocks("csv") });
  const statuses = [];
  for (const line of blocks("sh").trim().split("\n")) {
    const ended = await runCommand(line.split(" ").slice(1), system.environment, { cwd });
    statuses.push([ended.code, (await api("GET", "/users/1001")).body.email]);
  }
  expect(statuses).toEqual([
    [0, undefined],
    [0, "ana@example.test"],
  ]);
});

test.each([
  ["signUpInApp", "acmeapp://verified"],
  ["signUpInPreview", "https://pr-7.preview.acme.example/done"],
])("%s leads to %s", async (name, target) => {
  const user = newUser();
  const { request_id } = await recipes[name](user, user.email, "pr-7");
  const { headers } = await pressConfirm(await system.mailTo(user.email));
  expect(headers.get("location")).toBe(`${target}?request_id=${request_id}`);
});

test("a flood is stopped by its IP address, and from many by its inbox", async () => {
  const signUp = (email, ip) => recipes.signUp(newUser(), email, ip);
  const fromOne = [];
  for (const host of [1, 2, 3]) fromOne.push(await signUp(uniqueEmail(), `2001:db8::${host}`));
  expect(fromOne.map(({ status }) => status)).toEqual([303, 303, 429]);
  expect(Number(fromOne[2].headers.get("retry-after"))).toBeGreaterThan(0);

  const fromMany = await Promise.all(
    Array.from({ length: 25 }, (_, index) => signUp(`bo+${index}@example.test`, `192.0.2.${index}`)),
  );
  expect(fromMany.filter(({ status }) => status === 303)).toHaveLength(20);
});
