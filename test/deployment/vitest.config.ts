import { defineConfig } from "vitest/config";
import base from "../../vitest.config.ts";

// These need Debian's nginx, openssl, pgbouncer, postgresql, prometheus and python3-httpx,
// so `npm test` leaves them out.
export default defineConfig({
  test: {
    ...base.test,
    projects: undefined,
    // The doctor refuses a server with `fsync` off.
    provide: { durable: true },
    maxWorkers: 4,
    include: ["test/deployment/*.test.ts"],
    outputFile: base.test.outputFile?.replace("vitest.json", "deployment.json"),
  },
});
