import { backoffUpTo } from "../queue/backoff.ts";

/** Tries under way in one worker. They share nothing with mail but the database. */
export const MAX_TRIES_AT_ONCE = 20;

/** Long enough for an endpoint that breaks on a Friday evening. */
export const GIVE_UP_AFTER_HOURS = 72;

const MAX_BACKOFF_SECONDS = 3600;

export const backoffSeconds = backoffUpTo(MAX_BACKOFF_SECONDS);
