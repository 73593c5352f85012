import { z } from "zod";

/** How many tries the fault spoils before it clears itself; all of them by default. */
const times = z.int().min(1).optional();
/** Whether the relay acts at RCPT TO or after the final dot. */
const at = z.enum(["recipient", "data"]).optional();
const reply = (pattern: RegExp, example: string) =>
  z.string().max(500).regex(pattern, `must be one line such as "${example}"`).optional();

/** What the local relay does to one recipient's mail. */
export const faultSchema = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("defer"), reply: reply(/^4\d\d .+$/, "451 Try later"), at, times }),
  z.strictObject({ kind: z.literal("reject"), reply: reply(/^5\d\d .+$/, "550 No such user"), at, times }),
  z.strictObject({ kind: z.literal("stall"), at, times }),
  z.strictObject({ kind: z.literal("drop"), delivered: z.boolean().optional(), at, times }),
]);
export type Fault = z.infer<typeof faultSchema>;

/** What the local relay does to all mail. */
export const outageSchema = z.enum(["down", "no-greeting", "refuse-password", "refuse-sender"]);
export type Outage = z.infer<typeof outageSchema>;
