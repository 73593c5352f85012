import type { Sites } from "./site.ts";

// Next.js bundles its own copy of `lib`, which cannot find the package's files.
const SITES = Symbol.for("postproof.sites");

export const shareSites = (sites: Sites) => void Reflect.set(globalThis, SITES, sites);

export const sharedSites = (): Sites => Reflect.get(globalThis, SITES);
