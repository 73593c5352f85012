import { expireNow } from "../../cli/local/expire-now.ts";
import { systemForFile } from "./system.ts";
import { addWeb } from "./web.ts";

let callers = 0;
export const newCaller = () => ({ "x-forwarded-for": `10.0.${++callers >> 8}.${callers & 255}` });

/** All of an answer that is not the visit's own. */
export const lookOf = ({ status, headers, text, reference }) => ({
  status,
  headers: { ...headers, date: "", "x-correlation-id": "" },
  text: text.replaceAll(reference, ""),
});

/** A system that serves the hosted pages, for one test file. */
export async function pagesForFile(settings = {}) {
  const system = await systemForFile({
    POSTPROOF_PUBLIC_REQUESTS: "true",
    POSTPROOF_TRUSTED_PROXIES: "127.0.0.1",
    POSTPROOF_REDIRECT_ORIGINS: "https://app.acme.example",
    POSTPROOF_LIMIT_REQUEST_PER_IP: "10/1h",
    ...settings,
  });
  const { url, api } = await addWeb(system);

  /** With `fields`, posts them as a form. Each visit is another caller's, unless `headers` says otherwise. */
  async function visit(path, fields = undefined, headers = {}) {
    const response = await fetch(url + path, {
      ...(fields && { method: "POST", body: new URLSearchParams(fields) }),
      headers: { ...newCaller(), ...headers },
      redirect: "manual",
    });
    // Spans part a long address, where it may wrap.
    const text = (await response.text()).replaceAll(/<\/?span[^>]*>/g, "");
    const [title, reference] = [/<h1>(.*)<\/h1>/, /<code[^>]*>(.*)<\/code>/].map(
      (part) => part.exec(text)?.[1],
    );
    return { status: response.status, headers: Object.fromEntries(response.headers), text, title, reference };
  }

  const expire = (id) => expireNow(system.runtime.db, id);
  return { system, url, api, visit, expire, mailed: system.mailed };
}
