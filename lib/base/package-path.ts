import { findPackageJSON } from "node:module";
import { dirname, join } from "node:path";

const packageRoot = dirname(findPackageJSON(import.meta.url) ?? "");

/** A file that ships with the package, found alike from the sources and from the built command. */
export const packagePath = (...parts: string[]) => join(packageRoot, ...parts);
