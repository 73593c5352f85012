import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { CALM, DATABASE_DELAY_MS, runCampaign, SHORT } from "../campaign.ts";
import { runAndCheck } from "../run.ts";
import { applyPatch, type Patch, PLANTED } from "./patches.ts";

const ROOT = join(import.meta.dirname, "../..");
const SEED = 1;

/** Every operation lives in the command's bundle, so the pages need no build of their own. */
async function buildWith(patch: Patch, outdir: string) {
  const file = join(ROOT, patch.file);
  const contents = applyPatch(await readFile(file, "utf8"), patch);
  await build({
    entryPoints: [join(ROOT, "cli/main.ts")],
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    packages: "external",
    plugins: [
      {
        name: "plant",
        setup: (plugin) =>
          plugin.onLoad({ filter: /\.ts$/ }, ({ path }) =>
            path === file ? { contents, loader: "ts" } : null,
          ),
      },
    ],
  });
  return join(outdir, "main.js");
}

/** Runs CI's campaign, or its load alone, against the product with one fault planted. True where the rule that it breaks says so. */
export async function showCaught(name: string): Promise<boolean> {
  const patch = PLANTED[name] as Patch;
  const outdir = join(ROOT, ".planted", name);
  const size = patch.needsFaults ? SHORT : CALM;
  const options = {
    seed: SEED,
    publicMail: size.publicMail,
    delayMs: DATABASE_DELAY_MS,
    script: await buildWith(patch, outdir),
  };
  const { broken, folder, report } = await runAndCheck(options, (rig) => runCampaign(rig, size, () => {}));
  await rm(outdir, { recursive: true });
  const caught = broken.get(patch.breaks);
  if (!caught) {
    console.log(`MISSED ${name}. The evidence is in ${folder}\n${report}`);
    return false;
  }
  console.log(`caught ${name}: "${patch.breaks}", ${caught.count} times: ${caught.first.what.slice(0, 100)}`);
  await rm(folder, { recursive: true });
  return true;
}
