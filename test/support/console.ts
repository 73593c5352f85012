import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { addStaff } from "../../lib/admin/staff/staff.ts";

export const PASSWORD = "a password for tests";

export async function newStaff({ runtime }, role) {
  const email = `${role}-${randomUUID().slice(0, 8)}@staff.test`;
  await addStaff(runtime.db, { actor: "tests", email, role, password: PASSWORD });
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
    signIn: (email, password = PASSWORD) => send("POST", "auth/sign-in/email", { email, password }),
    isSignedIn: async () => (await send("POST", "search")).status === 200,
  };
}

export async function signedIn(system, url, role) {
  const [email, browser] = [await newStaff(system, role), browserAt(url)];
  expect((await browser.signIn(email)).status).toBe(200);
  return { email, ...browser };
}
