import type { AttemptEntry } from "../../contract/attempts.ts";
import type { EventType } from "../../events/record.ts";

export type History = Pick<AttemptEntry, "status" | "reason" | "events">;
export type Event = History["events"][number];

export const eventsOf = ({ events }: History, ...types: EventType[]) =>
  events.filter((event) => types.some((type) => type === event.type));

export const lastOf = (attempt: History, ...types: EventType[]) => eventsOf(attempt, ...types).at(-1);

export const answerIn = (event: Event | undefined) =>
  event?.detail && `The last answer was: “${event.detail}”`;

export const lastAnswer = (attempt: History, ...types: EventType[]) =>
  answerIn(eventsOf(attempt, ...types).findLast(({ detail }) => detail));
