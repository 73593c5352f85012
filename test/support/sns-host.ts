import { execFileSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect, getCACertificates, setDefaultCACertificates } from "node:tls";
import { afterAll } from "vitest";
import { SNS_ORIGIN } from "./providers.ts";

/** Stands in for Amazon as a proxy on loopback that answers every tunnel itself. Give the system its `settings`. */
export async function standInForSns(certificate) {
  const options = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=Acme -keyout -`;
  const names = `subjectAltName=DNS:${new URL(SNS_ORIGIN).host}`;
  const pem = String(execFileSync("openssl", [...options.split(" "), "-addext", names], { stdio: "pipe" }));
  const trusted = getCACertificates();
  setDefaultCACertificates([pem.slice(pem.indexOf("-----BEGIN CERTIFICATE"))]);

  const host = { visits: [], status: 200, settings: {} };
  const amazon = https.createServer({ key: pem, cert: pem }, (request, response) => {
    host.visits.push(`https://${request.headers.host}${request.url}`);
    response.writeHead(host.status, { connection: "close" }).end(certificate);
  });
  const proxy = http.createServer().on("connect", (_request, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    amazon.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  host.settings = { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}` };
  // Amazon's own validator knows no proxy, and fetches the certificate through the global agent.
  await once(amazon.listen(0, "127.0.0.1"), "listening");
  const original = https.globalAgent;
  https.globalAgent = Object.assign(new https.Agent(), {
    createConnection: ({ servername }) =>
      connect({ host: "127.0.0.1", port: amazon.address().port, servername }),
  });
  afterAll(() => {
    https.globalAgent = original;
    amazon.close();
    setDefaultCACertificates(trusted);
    proxy.close();
  });
  return host;
}
