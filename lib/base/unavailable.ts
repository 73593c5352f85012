import { rootCause } from "./redact.ts";

/** The work could not be done just now, and may be asked for again. Callers get a 503. */
export class Unavailable extends Error {
  override name = "Unavailable";
}

/** By name, because Next.js bundles its own copy of the class. */
export function isUnavailable(thrown: unknown): boolean {
  const error = rootCause(thrown);
  return error instanceof Error && error.name === "Unavailable";
}

/** Stops waiting for `work` after `milliseconds`. The work itself goes on. */
export function within<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Unavailable(`no answer in ${milliseconds} ms`)), milliseconds);
    work.then(resolve, reject).then(() => clearTimeout(timer));
  });
}
