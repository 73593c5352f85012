import { columnsOf } from "./fields.ts";
import { events } from "./schema/history.ts";
import { outbox } from "./schema/outbox.ts";
import { attempts, users, verifications } from "./schema/verifications.ts";

// Every hand-written statement calls these tables by the same letters, so that they can share fields.

export const u = columnsOf(users, "u");
export const v = columnsOf(verifications, "v");
export const a = columnsOf(attempts, "a");
export const o = columnsOf(outbox, "o");
export const e = columnsOf(events, "e");
