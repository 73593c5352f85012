import { expect, test } from "vitest";
import { faultsIn } from "./import-rules.ts";

test.each([
  ["lib/base/ids.ts", 'import {\n  users,\n} from "../db/schema.ts";'],
  ["lib/deliveries/send.ts", 'export * from "../http/reply.ts";'],
  ["lib/http/problem.ts", 'import { headers } from "next/headers";'],
  ["lib/mail/render.ts", 'const page = await import("../../app/page.tsx");'],
  ["packages/client/src/index.ts", 'import { schema } from "../../../lib/contract/requests.ts";'],
  ["packages/client/src/index.ts", 'import "node:crypto";'],
  ["packages/client/src/index.ts", 'import { poll } from "../../../lib/testing/poll.ts";'],
  ["lib/testing/outbox.ts", 'import pg from "pg";'],
  ["worker/main.ts", 'import { faultSchema } from "../lib/testing/faults.ts";'],
  ["lib/queue/boss.ts", "const url = process.env.DATABASE_URL;"],
  ["lib/history/story.ts", 'await tx.query("select 1");'],
  ["lib/unplaced/thing.ts", ""],
])("%s is refused: %s", (file, source) => {
  expect(faultsIn(file, source)).toHaveLength(1);
});

test.each([
  ["app/api/route.ts", 'import { handle } from "../../lib/http/handle.ts";'],
  ["packages/client/src/index.ts", 'import type { Status } from "../../../lib/contract/answers.ts";'],
  ["lib/config/settings.ts", "const all = process.env;"],
])("%s is allowed: %s", (file, source) => {
  expect(faultsIn(file, source)).toEqual([]);
});
