import { BaseSequencer, type TestSpecification } from "vitest/node";

// Each takes 20 seconds or more, most of it waiting. Started late, it would keep the run going alone.
const SLOWEST = [
  "lib/deliveries/routes/one-route.test.ts",
  "lib/deliveries/routes/failover.test.ts",
  "lib/deliveries/routes/pin.test.ts",
  "lib/deliveries/send.test.ts",
  "cli/local/run.test.ts",
  "test/command/migrate.test.ts",
  "test/outage.test.ts",
  "test/rotation.test.ts",
  "lib/db/bad-days.test.ts",
];

/** Vitest orders files only within a project, and on a first run knows only their sizes. */
export class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const first = SLOWEST.flatMap((name) => files.filter(({ moduleId }) => moduleId.endsWith(name)));
    return [...new Set([...first, ...(await super.sort(files))])];
  }
}
