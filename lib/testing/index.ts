export { expect } from "@playwright/test";
export * from "./any-runner.ts";
export { type PostproofFixtures, test } from "./fixtures.ts";
export { withPostproof } from "./with-postproof.ts";
