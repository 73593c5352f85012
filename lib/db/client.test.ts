import { expect, test, vi } from "vitest";
import { Client } from "./client.ts";
import { connectionConfig } from "./connection-config.ts";

// None of these connects. test/deployment/database-tls.test.ts has real servers.
const tlsOf = (url) => new Client(connectionConfig(url)).ssl;

test.each([
  ["postgres://db.acme.test/app", { rejectUnauthorized: false }],
  ["postgres://db.acme.test/app?sslmode=disable", false],
  ["postgres://db.acme.test/app?sslmode=verify-full", {}],
  ["postgres://127.0.0.1/app", false],
  ["postgres://127.0.0.1/app?channel_binding=require", { rejectUnauthorized: false }],
  ["postgres:///app?host=/run/postgresql", false],
])("%s asks for TLS as %j", (url, tls) => {
  expect(tlsOf(url)).toEqual(tls);
});

test.each([
  ["verify-full", true],
  ["disable", false],
])("the default gives way to PGSSLMODE=%s", (mode, tls) => {
  vi.stubEnv("PGSSLMODE", mode);
  expect(tlsOf("postgres://db.acme.test/app")).toBe(tls);
  vi.unstubAllEnvs();
});
