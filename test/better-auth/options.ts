import { betterAuth } from "better-auth";
import { expect, test } from "vitest";
import { postproof } from "../../packages/better-auth/src/index.ts";
import { DELETE, origin } from "./apps.ts";

test.each([
  [{ apiKey: " " }, "needs the option `apiKey`"],
  [{ reverify: { "/delete-usr": DELETE } }, '"/delete-usr", which is no path'],
])("the options %o stop the start", async (given, message) => {
  const options = { url: origin, apiKey: "key", webhookSecret: "secret", ...given };
  const start = async () => betterAuth({ baseURL: origin, plugins: [postproof(options)] }).$context;
  await expect(start()).rejects.toThrow(message);
});
