import { EdgeVM } from "@edge-runtime/vm";
import { build } from "esbuild";
import { listen } from "../lib/http/listen.ts";
import { expect, test } from "../lib/testing/index.ts";
import { clientInput, EXPECTED } from "../test/package/client-input.mjs";
import { ownStack } from "./support/pages.ts";

/** The built package as a host app's bundler takes it, in a script that does the job. */
async function scriptFor(kit) {
  const { outputFiles } = await build({
    entryPoints: ["test/package/client-job.mjs"],
    alias: { "@postproof/client": "./packages/client" },
    bundle: true,
    write: false,
    globalName: "job",
  });
  return `${outputFiles[0].text}; job.clientJob(${JSON.stringify(await clientInput(kit))})`;
}

test("@postproof/client runs on Vercel's edge runtime", async ({ postproof }) => {
  expect({ ...(await new EdgeVM().evaluate(await scriptFor(postproof))) }).toEqual(EXPECTED);
});

test("@postproof/client runs in a browser, from the host app's origin", async ({ page }) => {
  await using running = new AsyncDisposableStack();
  const site = running.adopt(await listen("127.0.0.1", 0, (_, response) => response.end()), ({ stop }) =>
    stop(),
  );
  const origin = `http://127.0.0.1:${site.port}`;
  const { newKit } = await ownStack(running, { POSTPROOF_REDIRECT_ORIGINS: origin });
  await page.goto(origin);
  expect(await page.evaluate(await scriptFor(newKit()))).toEqual(EXPECTED);
  await page.close();
});
