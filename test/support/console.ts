import { randomUUID } from "node:crypto";
import { URI } from "otpauth";
import { expect } from "vitest";
import { addStaff } from "../../lib/admin/staff/staff.ts";

export const PASSWORD = "a password for tests";

/** The next code of an authenticator app, which is accepted already. Each code works once. */
export const nextCode = (totpURI) => URI.parse(totpURI).generate({ timestamp: Date.now() + 30_000 });

export async function newStaff({ runtime }, role, apps = undefined) {
  const email = `${role}-${randomUUID().slice(0, 8)}@staff.test`;
  await addStaff(runtime.db, { actor: "tests", email, role, apps, password: PASSWORD });
  return email;
}

/** Calls the console as its own pages would, and keeps cookies. `always` are headers for every call. */
export function browserAt(url, always = {}) {
  const jar = new Map();
  async function send(method, path, body = undefined, headers = { origin: url }) {
    const cookie = [...jar.values()].join("; ");
    const response = await fetch(new URL(path, `${url}/admin/api/`), {
      method,
      redirect: "manual",
      headers: { cookie, ...always, ...headers },
      body: method === "GET" ? undefined : JSON.stringify(body ?? {}),
    });
    for (const line of response.headers.getSetCookie()) jar.set(line.split("=")[0], line.split(";")[0]);
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : {} };
  }
  return {
    send,
    /** As when the cookie of that name expires. */
    forget: (name) => jar.delete([...jar.keys()].find((held) => held.endsWith(name))),
    signIn: (email, password = PASSWORD) => send("POST", "auth/sign-in/email", { email, password }),
    isSignedIn: async () => (await send("POST", "search")).status === 200,
  };
}

export async function signedIn(system, url, role, apps = undefined) {
  const [email, browser] = [await newStaff(system, role, apps), browserAt(url)];
  expect((await browser.signIn(email)).status).toBe(200);
  return { email, ...browser };
}
