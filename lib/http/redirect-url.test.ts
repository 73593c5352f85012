import * as fc from "fast-check";
import { expect, test } from "vitest";
import { coversOrigin, firstWebOrigin, redirectOrigins } from "../config/redirect-origins.ts";
import { isAllowedRedirect } from "./redirect-url.ts";

const origins = redirectOrigins.parse(
  "AcmeApp://Verified/, com.acme.shop://, HTTPS://*.Preview.acme.example/, https://app.acme.example",
);

test.each([
  "javascript://verified",
  "JavaScript:alert(1)",
  "data://text",
  "file://",
  "intent://verified",
  "ms-msdt://x",
  "htps://app.acme.example",
  "https://",
  "localhost:3000",
  "acmeapp://verified/path",
  "acmeapp://*",
  "*",
  "https://*",
  "https://*.com",
  "https://*.co.uk",
  "https://*.vercel.app",
  "https://*.vercel.app.",
  "https://*.github.io",
  "https://*.compute.amazonaws.com",
  "https://acme-*.acme.example",
  "https://*.*.acme.example",
  "https://app.*.acme.example",
])("%s is no redirect origin", (text) => {
  expect(redirectOrigins.safeParse(text).error?.issues[0].message).toMatch(/^is wrong/);
});

test.each([
  ["acmeapp://verified", true],
  ["ACMEAPP://Verified/done?a=1#b", true],
  ["com.acme.shop://any/where", true],
  ["com.acme.shop:/callback", true],
  ["https://pr-12.preview.acme.example/done", true],
  ["acmeapp://other", false],
  ["acmeapp://jo@verified", false],
  ["acmeapp:verified", false],
  ["otherapp://verified", false],
  ["https://preview.acme.example/", false],
  ["https://a.b.preview.acme.example/", false],
  ["https://*.preview.acme.example/", false],
  ["http://pr-12.preview.acme.example/", false],
  ["https://pr-12.preview.acme.example:8443/", false],
  ["https://pr-12.preview.acme.example.other.example/", false],
  ["https:/app.acme.example/", false],
  ["https:///app.acme.example/", false],
  ["blob:https://app.acme.example/1", false],
])("a redirect to %s is allowed: %s", (url, allowed) => {
  expect(isAllowedRedirect(url, origins)).toBe(allowed);
});

test("a preview may call from a browser, but is no address of the app", () => {
  expect(coversOrigin(origins, "https://pr-12.preview.acme.example")).toBe(true);
  expect(coversOrigin(origins, "null")).toBe(false);
  expect(firstWebOrigin(origins)).toBe("https://app.acme.example");
});

test("whatever is allowed leads a browser to one label under the wildcard", () => {
  const piece = fc.constantFrom(..."a . / @ \\ # ? : %2e * 。 other.example".split(" "), "");
  const text = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(""));
  const property = fc.property(text, text, (before, after) => {
    const url = `https://${before}.preview.acme.example${after}`;
    fc.pre(isAllowedRedirect(url, origins));
    expect(new URL(url).origin).toMatch(/^https:\/\/a+\.preview\.acme\.example$/);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
