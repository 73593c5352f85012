import { PADDING } from "../../lib/base/address.ts";
import { OperatorError } from "../../lib/base/operator-error.ts";
import { linesOf, type TextFile } from "./lines.ts";
import { type CsvRecord, cellsOfLine, createRecordReader } from "./records.ts";

/** Each column by its own name, with the others that it may have in a header, best first. */
export type Columns<Name extends string> = Record<Name, { aliases: string[]; required?: true }>;

/** A cell is "" where the file lacks the column or the value. */
export type Cells<Name extends string> = Record<Name, string>;
export type Fault = { fault: string };
export type Row<Name extends string> = { line: number } & ({ cells: Cells<Name> } | Fault);

const MAX_TITLE_LINES = 100;
const NULL = /^(null|\\N|\(null\)|\[null\]|<null>|#?n\/a)$/i;

/** `User ID`, `userId` and `USER_ID` are one name. */
export const plain = (title: string) => title.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** The separator is the one that splits a line into the columns that are needed. */
function headerIn<Name extends string>(line: string, columns: Columns<Name>) {
  const names = Object.keys(columns) as Name[];
  const marks = line.match(/[^\p{L}\p{N}"_-]/gu) ?? [];
  const headers = [...new Set([",", ";", "\t", "|", ...marks])].flatMap((delimiter) => {
    const titles = cellsOfLine(line, delimiter) ?? [];
    const plainTitles = titles.map(plain);
    const places = names.map((name) => {
      const titleOf = [name, ...columns[name].aliases].map(plain).find((one) => plainTitles.includes(one));
      return { name, index: titleOf === undefined ? -1 : plainTitles.indexOf(titleOf) };
    });
    const isWhole = places.every(({ name, index }) => index >= 0 || !columns[name].required);
    // Or a title such as "Email list" would pass for a header with spaces between its columns.
    const isWords = delimiter === " " && places.filter(({ index }) => index >= 0).length < 2;
    return isWhole && !isWords ? [{ delimiter, titles, places }] : [];
  });
  return headers[0];
}

async function findHeader<Name extends string>(file: TextFile, columns: Columns<Name>) {
  const head: string[] = [];
  for await (const lines of linesOf(file)) if (head.push(...lines) > MAX_TITLE_LINES) break;
  for (const [index, text] of head.slice(0, MAX_TITLE_LINES).entries()) {
    const header = !text.includes("\0") && headerIn(text, columns);
    if (header) return { ...header, line: index + 1 };
  }
  if (head.some((line) => line.includes("\0"))) {
    throw new OperatorError(
      `${file.path} is not text. Save a workbook as CSV; for UTF-16 without a byte-order mark, add --encoding utf-16le.`,
    );
  }
  const needed = Object.keys(columns).filter((name) => columns[name as Name].required);
  throw new OperatorError(
    `${file.path} has no header in its first ${MAX_TITLE_LINES} lines. Add a line that names the columns: it needs ${needed.join(" and ")}.`,
  );
}

export type Table<Name extends string> = Awaited<ReturnType<typeof openTable<Name>>>;

/** A CSV file as databases and spreadsheets export it. */
export async function openTable<Name extends string>(file: TextFile, columns: Columns<Name>) {
  const { delimiter, titles, places, line: headerLine } = await findHeader(file, columns);
  const found = places.filter(({ index }) => index >= 0);
  const plainTitles = titles.map(plain);
  const twice = found.find(({ index }) => plainTitles.lastIndexOf(plainTitles[index] ?? "") !== index);
  if (twice)
    throw new OperatorError(`Line ${headerLine} names ${twice.name} twice. Remove one of the columns.`);

  function rowOf({ line, cells }: CsvRecord): Row<Name> | [] {
    if (!cells) return { line, fault: "has a quote that is not closed" };
    // An empty row, a rule under the header, or the header again where files were joined.
    if (!cells.some((cell) => /[\p{L}\p{N}]/u.test(cell))) return [];
    if (found.every(({ index }) => cells[index]?.replace(PADDING, "") === titles[index])) return [];
    if (cells.slice(titles.length).some(Boolean)) {
      return {
        line,
        fault: `has ${cells.length} cells, and the header ${titles.length}: put quotes around a cell that holds the separator`,
      };
    }
    const named = {} as Cells<Name>;
    for (const { name, index } of places) {
      const text = cells[index]?.replace(PADDING, "") ?? "";
      if (text.includes("\ufffd")) {
        return {
          line,
          fault: `${name} is not ${file.encoding}: name the file's encoding, as in --encoding windows-1252`,
        };
      }
      named[name] = NULL.test(text) ? "" : text;
    }
    return { line, cells: named };
  }

  return {
    /** The file's own title of each column that is read. */
    titles: new Map(found.map(({ name, index }) => [name, titles[index] ?? ""])),

    unreadTitles: titles.filter((_, index) => !found.some((column) => column.index === index)),

    /** The rows below the header, some hundred at a time. */
    async *rows(onRead?: (bytes: number) => void): AsyncGenerator<Row<Name>[]> {
      const readRecords = createRecordReader(delimiter, headerLine + 1);
      let above = headerLine;
      for await (const lines of linesOf(file, onRead)) {
        yield readRecords(lines.slice(above)).flatMap(rowOf);
        above = Math.max(0, above - lines.length);
      }
      yield readRecords([], true).flatMap(rowOf);
    },
  };
}
