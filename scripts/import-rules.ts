import { dirname, join } from "node:path/posix";

const lib = (names: string) => names.split(" ").map((name) => `lib/${name}`);

/** A folder imports from its own layer and those below. The linter refuses a cycle of files. */
const LAYERS = Object.values({
  waysIn: ["cli", "server", "worker", "app"],
  edges: lib("http hosted-pages admin runtime.ts operations.ts"),
  features: lib("history verifications deliveries webhooks budgets events retention api-keys"),
  infrastructure: lib("services.ts providers mail i18n observability config db queue"),
  contract: [...lib("contract testing"), "packages/client", "packages/better-auth"],
  base: lib("base"),
});

const SERVER_PACKAGES = /^(pg|pg-boss|pino|drizzle-orm|nodemailer)(\/|$)/;
const IMPORT = /^(?:import|export)\s+(type\s)?(?:[^;"]*?\sfrom\s+)?"([^"]+)"|\bimport\("([^"]+)"\)/gm;

const folderOf = (path: string) => path.split("/", /^(lib|packages)\//.test(path) ? 2 : 1).join("/");
const layerOf = (folder: string) => LAYERS.findIndex((layer) => layer.includes(folder));
const isExport = (folder: string) => folder.startsWith("packages/") || folder === "lib/testing";

function mayImport(file: string, specifier: string, typeOnly: boolean) {
  const from = folderOf(file);
  if (!specifier.startsWith(".")) {
    if (isExport(from) && SERVER_PACKAGES.test(specifier)) return false;
    if (from.startsWith("packages/") && specifier.startsWith("node:")) return false;
    return !(from.startsWith("lib/") && /^next(\/|$)/.test(specifier));
  }
  const to = folderOf(join(dirname(file), specifier));
  if (to === from || to === "package.json") return true;
  if (from.startsWith("packages/") && isExport(to)) return to === "packages/client";
  if (isExport(to) && !isExport(from) && from !== "cli") return false;
  if (isExport(from) && !isExport(to) && !typeOnly) return false;
  return layerOf(to) >= layerOf(from);
}

export function faultsIn(file: string, source: string): string[] {
  const folder = folderOf(file);
  if (layerOf(folder) < 0) return [`${file}: give ${folder} its place in scripts/import-rules.ts`];
  const faults = [...source.matchAll(IMPORT)]
    .map(([, type, named, dynamic]) => ({ specifier: named ?? dynamic ?? "", typeOnly: Boolean(type) }))
    .filter(({ specifier, typeOnly }) => !mayImport(file, specifier, typeOnly))
    .map(({ specifier }) => `${file}: ${folder} may not import ${specifier}`);
  const mayReadEnvironment =
    !/^(lib|packages\/client)\//.test(file) || folder === "lib/config" || folder === "lib/testing";
  if (!mayReadEnvironment && /\bprocess\.env\b/.test(source)) {
    faults.push(`${file}: only lib/config reads the environment`);
  }
  if (!/^lib\/(db|queue)$/.test(folder) && /\b(db|tx|sql)\.query\(/.test(source)) {
    faults.push(`${file}: use a statement or the builder, whose columns are checked`);
  }
  return faults;
}
