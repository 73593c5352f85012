import { dirname, join } from "node:path/posix";

/** A folder imports only those on later lines. */
const LAYERS = [
  ["cli"],
  ["server", "worker", "lib/doctor"],
  ["app"],
  ["lib/pages"],
  ["lib/http"],
  ["lib/runtime.ts"],
  ["lib/metrics"],
  ["lib/retention"],
  ["lib/operations.ts", "lib/migrate.ts"],
  ["lib/support"],
  ["lib/verifications"],
  ["lib/deliveries"],
  ["lib/webhooks", "lib/suppressions"],
  ["lib/access"],
  ["lib/events", "lib/budgets"],
  ["lib/services.ts"],
  ["lib/tracing"],
  ["lib/queue", "lib/mail"],
  ["lib/db", "lib/i18n"],
  ["lib/testing"],
  ["lib/client"],
  ["lib/contract"],
  ["lib/base"],
];

const SERVER_PACKAGES = /^(pg|pg-boss|pino|drizzle-orm|nodemailer)(\/|$)/;
const IMPORT = /^(?:import|export)\s+(type\s)?(?:[^;"]*?\sfrom\s+)?"([^"]+)"|\bimport\("([^"]+)"\)/gm;

const folderOf = (path: string) => path.split("/", path.startsWith("lib/") ? 2 : 1).join("/");
const layerOf = (folder: string) => LAYERS.findIndex((layer) => layer.includes(folder));
const isExport = (folder: string) => folder === "lib/client" || folder === "lib/testing";

function mayImport(file: string, specifier: string, typeOnly: boolean) {
  const from = folderOf(file);
  if (!specifier.startsWith(".")) {
    if (isExport(from) && SERVER_PACKAGES.test(specifier)) return false;
    if (from === "lib/client" && specifier.startsWith("node:")) return false;
    return !(from.startsWith("lib/") && /^next(\/|$)/.test(specifier));
  }
  const to = folderOf(join(dirname(file), specifier));
  if (to === from || to === "package.json") return true;
  if (isExport(to) && !isExport(from) && from !== "cli") return false;
  if (isExport(from) && !isExport(to) && !typeOnly) return false;
  return layerOf(to) > layerOf(from);
}

export function faultsIn(file: string, source: string): string[] {
  const folder = folderOf(file);
  if (layerOf(folder) < 0) return [`${file}: give ${folder} its place in scripts/import-rules.ts`];
  const faults = [...source.matchAll(IMPORT)]
    .map(([, type, named, dynamic]) => ({ specifier: named ?? dynamic ?? "", typeOnly: Boolean(type) }))
    .filter(({ specifier, typeOnly }) => !mayImport(file, specifier, typeOnly))
    .map(({ specifier }) => `${file}: ${folder} may not import ${specifier}`);
  const mayReadEnvironment =
    !file.startsWith("lib/") || file === "lib/base/settings.ts" || folder === "lib/testing";
  if (!mayReadEnvironment && /\bprocess\.env\b/.test(source)) {
    faults.push(`${file}: only lib/base/settings.ts reads the environment`);
  }
  return faults;
}
