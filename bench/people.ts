import { randomBytes, randomUUID } from "node:crypto";
import { range } from "./figures.ts";

export type Person = { id: string; email: string; ip: string };

/** Each has an address and an IP address of their own. Random IDs spread over an index as real ones do. */
export const newPeople = (count: number): Person[] =>
  range(count).map((index) => {
    const id = randomUUID();
    return {
      id,
      email: `${id.slice(0, 18)}@host${index % 50}.example.test`,
      ip: `10.${randomBytes(3).join(".")}`,
    };
  });
