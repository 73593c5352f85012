import type { Site } from "./site.ts";

// Next.js bundles its own copy of `lib`, which cannot find the package's files.
const SITE = Symbol.for("postproof.site");

export const shareSite = (site: Site) => void Reflect.set(globalThis, SITE, site);

export const sharedSite = (): Site => Reflect.get(globalThis, SITE);
