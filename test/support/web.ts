import { createKey } from "../../lib/api-keys/keys.ts";
import { startWeb } from "../../server/main.ts";

// Next.js adds a listener at each start, and one process runs many test files.
process.setMaxListeners(100);

/** Puts the real web server, over the last `npm run build`, in front of a system. One per test file. */
export async function addWeb(system) {
  const { port } = system.hold(await startWeb(system.runtime));
  const url = `http://127.0.0.1:${port}`;
  const apiKey = await createKey(system.runtime.db, "tests");

  /** `key: null` calls without one. A body that is no string is sent as JSON. */
  async function api(method, path, body = undefined, { key = apiKey, headers = {} } = {}) {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { ...(key && { authorization: `Bearer ${key}` }), ...headers },
      body: typeof body === "string" || body === undefined ? body : JSON.stringify(body),
    });
    return { status: response.status, headers: response.headers, body: await response.json() };
  }
  return { url, apiKey, api };
}
