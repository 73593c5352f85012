import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { generic } from "./generic.ts";
import { mailgun } from "./mailgun.ts";
import { postmark } from "./postmark.ts";
import { resend } from "./resend.ts";
import { sendgrid } from "./sendgrid.ts";
import { ses } from "./ses.ts";

// Each vendor gives: its `apiKey`; `isSigned(call)`; the `path` that sends; `read(call)`, which gives the mail and
// throws where the call breaks the published schema; and its answers, each as `[status, body, headers]`.
const VENDORS = { ses, postmark, sendgrid, mailgun, resend, generic };

/**
 * A provider's sending API on loopback. `delayMs` is how long each send takes, `onMail` is given each mail that it
 * takes, and `tls` (`{ key, cert }`) makes it speak HTTPS.
 */
export async function startMailApi(provider, { delayMs = 0, onMail = undefined, tls = undefined } = {}) {
  const vendor = VENDORS[provider]();
  const mails = [];
  const seen = { calls: 0, connections: 0, mostAtOnce: 0, invalid: [] };
  const acceptedByKey = new Map();
  let fault = null;
  let atOnce = 0;

  function accept(mail) {
    const earlier = acceptedByKey.get(mail.idempotencyKey);
    if (earlier) return earlier.content === mail.content ? earlier.answer : vendor.conflict;
    const { id, answer } = vendor.accept();
    if (mail.idempotencyKey) acceptedByKey.set(mail.idempotencyKey, { content: mail.content, answer });
    const taken = {
      ...mail,
      id,
      token: /\/v\/(\w+)$/m.exec(mail.text)?.[1],
      code: /^\d{6}$/m.exec(mail.text)?.[0],
    };
    if (onMail) onMail(taken);
    else mails.push(taken);
    return answer;
  }

  /** Gives an answer, "hang", "drop" or "down". */
  async function answerTo(call) {
    const playing = fault && (fault.times ?? 1) > 0 ? fault : undefined;
    if (playing?.kind === "unavailable") return [503, "Service Unavailable"];
    if (!vendor.isSigned(call) || playing?.kind === "auth") return vendor.refusals.auth;
    if (call.method === "GET")
      return playing?.kind === "hang" ? "hang" : (vendor.reads?.(call.path, playing?.kind) ?? [404, {}]);
    if (call.path !== vendor.path) return vendor.notFound ?? [404, {}];
    let mail = null;
    try {
      mail = await vendor.read(call);
    } catch (error) {
      seen.invalid.push(error.message);
      return vendor.invalid(error.message);
    }
    if (delayMs) await sleep(delayMs);
    if (!playing || (playing.to && playing.to !== mail.to[0])) return accept(mail);
    if (playing.times) playing.times--;
    if (playing.delivered) accept(mail);
    return playing.answer ?? vendor.refusals[playing.kind] ?? playing.kind;
  }

  async function serve(request, response) {
    seen.calls++;
    seen.mostAtOnce = Math.max(seen.mostAtOnce, ++atOnce);
    response.once("close", () => atOnce--);
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const answer = await answerTo({
      method: request.method,
      path: request.url,
      headers: request.headers,
      bytes,
    });
    if (answer === "hang") return;
    // A call that was under way when the API went down is dropped too.
    if (answer === "drop" || answer === "down") return request.socket.destroy();
    const [status, body = "", headers = {}] = typeof answer === "function" ? answer() : answer;
    const isText = typeof body === "string";
    response.writeHead(status, { "content-type": isText ? "text/plain" : "application/json", ...headers });
    response.end(isText ? body : JSON.stringify(body));
  }

  const server = tls ? https.createServer(tls, serve) : http.createServer(serve);
  server.on("connection", () => seen.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const url = `${tls ? "https" : "http"}://127.0.0.1:${port}${provider === "generic" ? vendor.path : ""}`;

  /**
   * `kind` is down, hang, drop, error (a 500), unavailable (a 503 to every call), or a refusal as the vendor words it:
   * auth, sender, quota, rate, account,
   * recipient, and at Postmark suppressed. Or `answer` is `[status, body, headers]`. `to` limits the fault to one
   * recipient and `times` to so many sends; with `delivered` the mail is taken all the same. Nothing ends the fault.
   */
  async function setFault(next = undefined) {
    const wasHanging = fault?.kind === "hang";
    fault = typeof next === "string" ? { kind: next } : next && { ...next };
    const isDown = fault?.kind === "down";
    if (isDown && server.listening) server.close();
    if (isDown || wasHanging) server.closeAllConnections();
    if (!isDown && !server.listening) await once(server.listen(port, "127.0.0.1"), "listening");
  }

  return {
    url,
    apiKey: vendor.apiKey,
    /** The settings of a route that sends here, behind a prefix such as `BACKUP__`. */
    settings: (prefix = "") => ({
      [`${prefix}SMTP_URL`]: "",
      [`${prefix}POSTPROOF_MAIL_PROVIDER`]: provider,
      [`${prefix}POSTPROOF_MAIL_API_URL`]: url,
      [`${prefix}POSTPROOF_MAIL_API_KEY`]: vendor.apiKey,
    }),
    /** Empty where `onMail` is given. */
    mails,
    mailsTo: (email) => mails.filter((mail) => mail.to[0] === email),
    seen,
    setFault,
    stop: () => setFault("down"),
  };
}
