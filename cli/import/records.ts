import { CsvError, type Options, parse } from "csv-parse/sync";

/** The cells of a row and the line on which it starts. It has none if its quotes make no sense. */
export type CsvRecord = { line: number; cells?: string[] };

// A quote that is still open after this many lines will never be closed.
const MAX_LINES_OF_RECORD = 1000;

const dialect = (delimiter: string): Options => ({
  delimiter,
  record_delimiter: "\n",
  relax_column_count: true,
  trim: true,
});

/** One line by itself, where a stray quote can be taken as text without swallowing the rows below. */
export function cellsOfLine(line: string, delimiter: string): string[] | undefined {
  try {
    return parse(line, { ...dialect(delimiter), relax_quotes: true })[0] ?? [];
  } catch (error) {
    if (error instanceof CsvError) return undefined;
    throw error;
  }
}

/** Reads as far as the quoting is sound, and says how many lines that was. */
function parseSound(lines: string[], firstLine: number, delimiter: string) {
  const records: CsvRecord[] = [];
  let used = 0;
  try {
    parse(`${lines.join("\n")}\n`, {
      ...dialect(delimiter),
      on_record(cells, info) {
        records.push({ line: firstLine + used, cells });
        used = info.lines;
        return null;
      },
    });
    return { records, used: lines.length };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return { records, used, isOpen: error.code === "CSV_QUOTE_NOT_CLOSED" };
  }
}

/** Makes a function that is fed a file's lines, and gives the records that are whole. A broken row costs its own line alone. */
export function createRecordReader(delimiter: string, firstLine: number) {
  let waiting: string[] = [];
  let line = firstLine;
  return (lines: string[], isLast = false): CsvRecord[] => {
    const found: CsvRecord[] = [];
    waiting = waiting.concat(lines);
    while (waiting.length > 0) {
      const { records, used, isOpen } = parseSound(waiting, line, delimiter);
      found.push(...records);
      waiting = waiting.slice(used);
      line += used;
      if (isOpen && !isLast && waiting.length < MAX_LINES_OF_RECORD) break;
      const broken = waiting.shift();
      if (broken !== undefined) found.push({ line: line++, cells: cellsOfLine(broken, delimiter) });
    }
    return found;
  };
}
