import { expect, test } from "vitest";
import { faultsIn } from "./import-rules.ts";

test.each([
  ["lib/base/ids.ts", 'import {\n  users,\n} from "../db/schema.ts";'],
  ["lib/deliveries/send.ts", 'export * from "../http/reply.ts";'],
  ["lib/http/problem.ts", 'import { headers } from "next/headers";'],
  ["lib/mail/render.ts", 'const page = await import("../../app/page.tsx");'],
  ["lib/client/index.ts", 'import { schema } from "../contract/requests.ts";'],
  ["lib/client/index.ts", 'import "node:crypto";'],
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
  ["lib/client/index.ts", 'import type { Status } from "../contract/answers.ts";'],
  ["lib/config/settings.ts", "const all = process.env;"],
])("%s is allowed: %s", (file, source) => {
  expect(faultsIn(file, source)).toEqual([]);
});
