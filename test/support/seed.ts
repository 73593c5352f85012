import { seedAttempts } from "../../bench/seed.ts";
import { administer } from "./administer.ts";

/** Adds `count` finished verifications, spread over `days`. It vacuums, which the product's connections cannot. */
export const seed = ({ environment }, count, days) =>
  seedAttempts({ sql: (text) => administer(environment.DATABASE_URL, text) }, 1, count, days);
