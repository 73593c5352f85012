import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { createSecureContext } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { held, privateCertificate } from "../../../test/support/transport.ts";
import { readProxies } from "../../config/proxies.ts";
import { openHttpClient } from "./client.ts";
import { retryAfterOf } from "./outcome.ts";

async function listening(server) {
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${server.address().port}`;
}

const echoSignIn = (request, response) => response.end(request.headers.authorization);

/** An HTTPS server, and a proxy that leads to it alone. */
async function behindProxy({ refuses = false } = {}) {
  const { tls } = privateCertificate();
  const server = https.createServer(tls, echoSignIn);
  const host = await listening(server);
  const tunnels = [];
  const proxy = http.createServer().on("connect", (request, socket) => {
    tunnels.push([request.url, request.headers["proxy-authorization"]]);
    if (refuses) return socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const onward = connect(server.address().port, "127.0.0.1");
    socket
      .on("error", () => {})
      .pipe(onward.on("error", () => {}))
      .pipe(socket);
  });
  const secureContext = createSecureContext({ ca: tls.cert });
  return { host, tunnels, secureContext, proxy: await listening(proxy) };
}

const get = (url, variables, secureContext = undefined) =>
  held(openHttpClient(url, { timeoutSeconds: 20, proxies: readProxies(variables), secureContext })).call({
    method: "GET",
    headers: {},
  });

test("HTTPS_PROXY is obeyed, in either case and with no scheme, unless NO_PROXY names the host", async () => {
  const { host, proxy, tunnels, secureContext } = await behindProxy();
  for (const variables of [
    { HTTPS_PROXY: `http://jo:p%40ss@${proxy}` },
    { https_proxy: proxy },
    { HTTPS_PROXY: proxy, NO_PROXY: "other.test, 127.0.0.1" },
  ]) {
    expect(await get(`https://${host}`, variables, secureContext)).toMatchObject({ status: 200 });
  }
  expect(tunnels).toEqual([
    [host, `Basic ${btoa("jo:p@ss")}`],
    [host, undefined],
  ]);
});

test("a call that the proxy refuses has not left", async () => {
  const { host, proxy, secureContext } = await behindProxy({ refuses: true });
  expect(await get(`https://${host}`, { HTTPS_PROXY: proxy }, secureContext)).toEqual({
    failure: "connection",
    hasLeft: false,
    detail: expect.stringContaining("407"),
  });
});

test("plain HTTP on loopback passes no proxy, and a password in the URL is sent as HTTP Basic", async () => {
  const host = await listening(http.createServer(echoSignIn));
  const proxy = await listening(http.createServer((_request, response) => response.end("proxied")));
  expect(await get(`http://jo:p%40ss@${host}`, { HTTP_PROXY: proxy })).toMatchObject({
    body: `Basic ${btoa("jo:p@ss")}`,
  });
});

test("a proxy that is no URL is named", () => {
  expect(() => get("https://127.0.0.1", { HTTPS_PROXY: "ftp://127.0.0.1" })).toThrow(/^HTTPS_PROXY is wrong/);
});

const date = "Thu, 04 Mar 2027 05:06:00 GMT";
test.each([
  [429, { "retry-after": "7" }, 7],
  [429, { "retry-after": "Thu, 04 Mar 2027 05:07:00 GMT" }, 60],
  [429, { "x-ratelimit-reset": String(Date.parse(date) / 1000 + 30) }, 30],
  [429, { "x-ratelimit-reset": String(Date.parse(date) + 1500) }, 2],
  [429, { "ratelimit-reset": "1" }, 1],
  [401, { "x-ratelimit-reset": "30" }, undefined],
  [429, { "retry-after": "soon" }, undefined],
  [429, { "retry-after": "Thu, 04 Mar 2027 05:00:00 GMT" }, undefined],
])("a %i with %o asks for a wait of %s s", (status, headers, seconds) => {
  expect(retryAfterOf({ status, headers: { date, ...headers }, body: "" })).toBe(seconds);
});
