// Builds the pages, the command and the exports, each only when its sources have changed.
// Arguments name the steps to take, such as `exports`; without any it takes all.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  globSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname } from "node:path";
import { type BuildOptions, build } from "esbuild";
import manifest from "../package.json" with { type: "json" };

const EXPORTS = {
  client: "packages/client/src/index.ts",
  testing: "lib/testing/index.ts",
  kit: "lib/testing/any-runner.ts",
};
// Where tsconfig.exports.json puts the declarations.
const TYPES = "dist/types";

async function run(command: string) {
  const env = { ...process.env, NODE_ENV: "production" as const, NEXT_TELEMETRY_DISABLED: "1" };
  const child = spawn(command, { shell: true, env, stdio: ["ignore", "pipe", "pipe"] });
  const output: Buffer[] = [];
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => output.push(chunk));
  const [code] = await once(child, "close");
  if (code !== 0) throw new Error(`${command} failed:\n${Buffer.concat(output)}`);
}

function fingerprint(sources: string[]) {
  const hash = createHash("sha256");
  const patterns = [...sources, "package.json", "package-lock.json", "tsconfig*.json", "scripts/build.ts"];
  for (const file of globSync(patterns, { exclude: ["**/*.test.*"] }).sort()) {
    if (statSync(file).isFile()) hash.update(`${file}\0`).update(readFileSync(file));
  }
  return hash.digest("hex");
}

async function step(name: string, stamp: string, sources: string[], make: () => Promise<unknown>) {
  const current = fingerprint(sources);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === current) return;
  console.error(`Building ${name}…`);
  rmSync(stamp, { force: true });
  await make();
  writeFileSync(stamp, current);
}

function bundle(outdir: string, options: BuildOptions) {
  rmSync(outdir, { recursive: true, force: true });
  return build({ outdir, bundle: true, format: "esm", platform: "node", packages: "external", ...options });
}

async function buildPages() {
  await run("next build");
  // Next.js reaches such packages through symlinks, which `npm pack` drops.
  const external = globSync(".next/node_modules/*");
  if (external.length > 0) {
    throw new Error(`Code under app/ must reach these through the runtime alone: ${external.join(", ")}`);
  }
  keepNextRuntime();
}

/** Next.js installs 330 MB, most of it to build with. What its trace says a server needs goes beside the pages. */
function keepNextRuntime() {
  renameSync(".next/standalone/node_modules", ".next/node_modules");
  rmSync(".next/standalone", { recursive: true });
  keepLicences(globSync("node_modules/**/package.json", { cwd: ".next" }).map(dirname), ".next");
}

/** Code that we ship from these packages goes with their licences. */
function keepLicences(packages: string[], target: string) {
  for (const folder of new Set(packages)) {
    for (const licence of globSync(`${folder}/{LICENSE,license}*`)) cpSync(licence, `${target}/${licence}`);
  }
}

function buildPageScripts() {
  const entryPoints = ["lib/hosted-pages/browser/form.ts", "lib/hosted-pages/browser/inbox.ts"];
  return bundle("dist/pages", {
    entryPoints,
    platform: "browser",
    packages: "bundle",
    target: "es2020",
    minify: true,
  });
}

/**
 * A library under `devDependencies` is built into the command. That is for those of which we use a small part:
 * installed whole, they would double the package's size.
 */
async function buildCommand() {
  await bundle("dist/launch", { entryPoints: ["cli/launch.ts"], target: "node20" });
  const { metafile } = await bundle("dist/cli", {
    entryPoints: ["cli/main.ts"],
    target: "node24",
    splitting: true,
    packages: "bundle",
    external: Object.keys(manifest.dependencies),
    // `import()` of a CommonJS build would give no named exports.
    mainFields: ["module", "main"],
    metafile: true,
    // CommonJS libraries load Node's own modules with it.
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
  });
  const inputs = Object.keys(metafile?.inputs ?? {});
  keepLicences(
    inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []),
    "dist/cli/licences",
  );
}

/** In both module formats, since Playwright loads a project without `"type": "module"` as CommonJS. */
async function buildLibrary(outdir: string, entryPoints: Record<string, string>, typesOf: string[]) {
  const shared = { entryPoints, target: "es2022" };
  await bundle(`${outdir}/esm`, { ...shared, splitting: true });
  await bundle(`${outdir}/cjs`, { ...shared, format: "cjs", define: { "import.meta.dirname": "__dirname" } });
  writeFileSync(`${outdir}/cjs/package.json`, '{ "type": "commonjs" }\n');
  for (const format of ["esm", "cjs"]) {
    for (const folder of ["packages/client", ...typesOf]) {
      cpSync(`${TYPES}/${folder}`, `${outdir}/${format}/types/${folder}`, { recursive: true });
    }
  }
}

/** Each package holds its own copy of the client, so that its tarball installs without the others. */
async function buildExports() {
  await run("tsc --project tsconfig.exports.json");
  await buildLibrary("dist", EXPORTS, ["lib/testing"]);
  for (const folder of globSync("packages/*")) {
    const { exports } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const names = Object.values<{ import?: { default: string } }>(exports).flatMap((entry) =>
      entry.import ? basename(entry.import.default, ".js") : [],
    );
    const entryPoints = Object.fromEntries(names.map((name) => [name, `${folder}/src/${name}.ts`]));
    await buildLibrary(`${folder}/dist`, entryPoints, [folder]);
  }
  rmSync(TYPES, { recursive: true });
}

const serverSide = ["app/**", "lib/*", "lib/!(testing)/**"];
const exported = ["lib/{base,contract,testing}/**", "packages/*/{package.json,src/**}"];
const STEPS = {
  pages: () => step("the pages", ".next/.built", [...serverSide, "next.config.ts"], buildPages),
  scripts: () => step("the pages' scripts", "dist/pages/.built", ["lib/hosted-pages/**"], buildPageScripts),
  command: () => step("the command", "dist/cli/.built", ["{app,cli,lib,server,worker}/**"], buildCommand),
  exports: () => step("the exports", "dist/esm/.built", exported, buildExports),
};

const named = process.argv.slice(2);
const results = await Promise.allSettled(
  (named.length > 0 ? named : Object.keys(STEPS)).map(async (name) => {
    if (!Object.hasOwn(STEPS, name))
      throw new Error(`"${name}" is none of ${Object.keys(STEPS).join(", ")}.`);
    await STEPS[name as keyof typeof STEPS]();
  }),
);
for (const result of results) {
  if (result.status === "fulfilled") continue;
  console.error(result.reason.message);
  process.exitCode = 1;
}
