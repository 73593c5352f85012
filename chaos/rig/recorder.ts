import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { FILES, type Observation } from "../checker/history.ts";

export type Note = (observation: Observation) => void;

export function openRecorder(folder: string) {
  const file = createWriteStream(join(folder, FILES.history));
  const note: Note = (observation) => {
    if (file.writable) file.write(`${JSON.stringify({ at: performance.now(), ...observation })}\n`);
  };
  return { note, stop: () => finished(file.end()) };
}
