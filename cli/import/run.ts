import progress from "cli-progress";
import { audit, COMMAND_LINE } from "../../lib/admin/audit.ts";
import type { Caller } from "../../lib/base/caller.ts";
import { correlationIdFrom } from "../../lib/base/ids.ts";
import { OperatorError } from "../../lib/base/operator-error.ts";
import { readSettings } from "../../lib/config/settings.ts";
import type { AuditAction } from "../../lib/contract/audit-actions.ts";
import { createLog } from "../../lib/observability/log.ts";
import { createRuntime, type Runtime } from "../../lib/runtime.ts";
import { textFile } from "./lines.ts";
import { type Cells, type Columns, type Fault, openTable, type Table } from "./table.ts";

export type ImportOptions = { app: string; dryRun?: boolean; encoding?: string };

/** `count` is the line of the summary that the row is counted under. A `remark` is printed with its line number. */
export type Outcome = { count: string; remark?: string };

export type Context<Name extends string> = {
  runtime: Runtime;
  caller: Caller;
  table: Table<Name>;
  say(line: string): void;
};

/** One kind of file. Nothing that it says may hold an address: the output ends up in logs. */
type Importer<Name extends string, Item> = {
  read(cells: Cells<Name>): Promise<Item | Fault> | Item | Fault;
  /** Under `--dry-run` it only says what it would do. */
  store(items: Item[]): Promise<Outcome[]>;
};

const BAD = "Bad rows";
export const importedCount = ({ dryRun }: ImportOptions) => (dryRun ? "To import" : "Imported");

const isFault = (value: object): value is Fault => "fault" in value;

function showProgress(totalBytes: number) {
  const bars = new progress.MultiBar(
    {
      format: "{bar} {percentage}% | {rows} rows | {eta_formatted} left",
      clearOnComplete: true,
      noTTYOutput: false,
    },
    progress.Presets.shades_classic,
  );
  const bar = bars.create(totalBytes, 0, { rows: 0 });
  return {
    update: (bytes: number, rows: number) => bar.update(bytes, { rows: rows.toLocaleString("en") }),
    say: (line: string) => (process.stderr.isTTY ? bars.log(`${line}\n`) : console.error(line)),
    stop() {
      if (process.stderr.isTTY) bars.update();
      bars.stop();
    },
  };
}

/** Streams a file into the database, and prints how its rows fared. It ends with status 1 if any was bad. */
export async function runImport<Name extends string, Item extends object>(
  path: string,
  options: ImportOptions,
  kind: { action: AuditAction; columns: Columns<Name>; start(context: Context<Name>): Importer<Name, Item> },
) {
  const settings = readSettings();
  const app = options.app.trim().toLowerCase();
  if (!settings.apps.has(app))
    throw new OperatorError(`--app is one of ${[...settings.apps.keys()].join(", ")}.`);
  const file = textFile(path, options.encoding);
  const table = await openTable(file, kind.columns);
  const read = [...table.titles].map(([name, title]) => (title === name ? name : `"${title}" as ${name}`));
  console.error(`Reading ${read.join(", ")}.`);

  await using running = new AsyncDisposableStack();
  const log = Object.assign(createLog(process.stderr), { level: "warn" });
  const runtime = running.adopt(await createRuntime(settings, log), ({ close }) => close());
  const caller = { app, correlationId: correlationIdFrom(undefined), staff: COMMAND_LINE };
  const importer = kind.start({ runtime, caller, table, say: (line) => bar.say(line) });
  if (!options.dryRun) {
    await audit(runtime.db, {
      actor: COMMAND_LINE,
      action: kind.action,
      correlationId: caller.correlationId,
      apps: [app],
    });
  }

  const bar = showProgress(file.bytes);
  const counts = new Map([[importedCount(options), 0]]);
  const done = { rows: 0, line: 0 };
  function note(line: number, { count, remark }: Outcome) {
    done.rows++;
    counts.set(count, (counts.get(count) ?? 0) + 1);
    if (remark) bar.say(`Line ${line}: ${remark}`);
  }

  try {
    for await (const rows of table.rows((bytes) => bar.update(bytes, done.rows))) {
      const good: { line: number; item: Item }[] = [];
      for (const row of rows) {
        const item = isFault(row) ? row : await importer.read(row.cells);
        if (isFault(item)) note(row.line, { count: BAD, remark: item.fault });
        else good.push({ line: row.line, item });
      }
      const outcomes = good.length > 0 ? await importer.store(good.map(({ item }) => item)) : [];
      for (const [index, outcome] of outcomes.entries()) note(good[index]?.line ?? 0, outcome);
      done.line = rows.at(-1)?.line ?? done.line;
    }
  } catch (error) {
    bar.say(`Stopped after line ${done.line}. It is safe to run the same command again.`);
    throw error;
  } finally {
    bar.stop();
  }

  for (const [name, count] of counts) console.log(`${name}: ${count}`);
  if (options.dryRun) console.log("This was a dry run: nothing has changed.");
  if (counts.has(BAD)) process.exitCode = 1;
}
