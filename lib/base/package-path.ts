import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

// This file is two folders deep as source and in the built command. Next's bundle gives the source's URL, where an
// installed package has no file, so the root is worked out without a look at the disk.
const packageRoot = dirname(dirname(dirname(fileURLToPath(import.meta.url))));

/** A file that ships with the package, found alike from the sources, the built command and the built pages. */
export const packagePath = (...parts: string[]) => join(/* turbopackIgnore: true */ packageRoot, ...parts);
