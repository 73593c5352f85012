import { existsSync } from "node:fs";
import { Command } from "commander";
import { OperatorError } from "../lib/base/operator-error.ts";
import { describeError, rootCause } from "../lib/base/redact.ts";
import { isUnavailable } from "../lib/base/unavailable.ts";
import manifest from "../package.json" with { type: "json" };

const program = new Command("postproof")
  .description("Self-hosted email verification. Settings come from the environment or .env.")
  .version(manifest.version)
  .showHelpAfterError("Add --help for usage.");

/** Each action imports its own code, so that a small command does not load the server. */
function command(parent: Command, usage: string, description: string, example: string) {
  return parent.command(usage).description(description).addHelpText("after", `\nExample:\n  ${example}`);
}

/** An option that is given several times adds to one comma list. */
const joinLists = (list: string, earlier?: string) => [earlier ?? [], list].flat().join();

program.addHelpText("after", "\nExample:\n  postproof local");

command(
  program,
  "local",
  "run the whole stack on this machine: database, inbox, web and worker",
  "postproof local",
)
  .option(
    "--settings <file>",
    "take all of this file, also a database, relay or port; from .env these are left out",
  )
  .action(async (options) => (await import("./local/run.ts")).runLocal(options.settings));
program
  .command("test-stack", { hidden: true })
  .action(async () => (await import("./local/run.ts")).runTestStack());

// On an older Node.js the launcher has fetched one by now, and runs this with it.
command(
  program,
  "install-node",
  "fetch a Node.js for Postproof alone, if this machine's is too old",
  "postproof install-node",
).action(() => console.log(`Postproof runs on Node.js ${process.versions.node} at ${process.execPath}.`));

command(
  program,
  "migrate",
  "bring the database up to date",
  "DATABASE_URL=postgres://… postproof migrate",
).action(async () => (await import("./migrate.ts")).runMigrate());

const roles = () => import("./roles.ts");
command(program, "web", "serve the API, the pages and the console", "PORT=3000 postproof web").action(
  async () => (await roles()).runRoles("web"),
);
command(program, "worker", "send the mail", "POSTPROOF_WORKER_PORT=3001 postproof worker").action(async () =>
  (await roles()).runRoles("worker"),
);
command(program, "serve", "run web and worker in one process", "postproof serve").action(async () =>
  (await roles()).runRoles("worker", "web"),
);

const keys = command(program, "keys", "manage the host app's API keys", "postproof keys create shop");
command(keys, "create <name>", "print a new key, once", "KEY=$(postproof keys create shop)")
  .option("--app <app>", "one of POSTPROOF_APPS", "default")
  .option("--scope <list>", "only these of verify, history, erase and metrics", joinLists)
  .action(async (name, options) => (await import("./keys.ts")).create(name, options));
command(keys, "list", "list the keys", "postproof keys list").action(async () =>
  (await import("./keys.ts")).list(),
);
command(keys, "revoke <name>", "end a key's access", "postproof keys revoke shop")
  .option("--app <app>", "whose key, where several apps have one of this name")
  .action(async (name, options) => (await import("./keys.ts")).revoke(name, options));

/** `postproof KIND import FILE`, with the options that every import has. */
function importCommand(kind: string, purpose: string, columns: string) {
  const example = `postproof ${kind} import ${kind}.csv --dry-run`;
  return command(
    command(program, kind, purpose, example),
    "import <file>",
    `read a CSV file with ${columns}`,
    example,
  )
    .option("--app <app>", "one of POSTPROOF_APPS", "default")
    .option("--dry-run", "check every row, and change nothing")
    .option("--encoding <name>", "of a file that has no byte-order mark", "utf-8");
}
importCommand("users", "bring verified users along", "user_id, email and, if known, verified_at")
  .option("--date-order <order>", "dmy, mdy or ymd, for dates such as 01/02/2024")
  .option("--time-zone <zone>", "of times that name none, such as Europe/Berlin", "UTC")
  .action(async (file, options) => (await import("./import/users.ts")).importUsers(file, options));
importCommand("suppressions", "bring along addresses that must get no mail", "email and, if known, reason")
  .option("--days <days>", "how long they last; by default as long as the settings say for their reason")
  .action(async (file, options) =>
    (await import("./import/suppressions.ts")).importSuppressions(file, options),
  );

command(program, "doctor", "check the installation, and say how to fix each fault", "postproof doctor")
  .option("--dns-server <address>", "ask this resolver, such as one that sees your public records")
  .option("--send <address>", "send a real mail by each route, and wait for its report")
  .option("--wait <seconds>", "how long --send waits for a report", "60")
  .option("--json", "print the findings as JSON")
  .action(async (options) => (await import("./doctor/run.ts")).runDoctor(options));

// Other commands use the settings of a `postproof local` that runs in this folder. These never do.
const STARTS_SERVERS = ["local", "test-stack", "web", "worker", "serve"];
program.hook("preAction", async (_program, chosen) => {
  if (STARTS_SERVERS.includes(chosen.name()) || !existsSync(".postproof")) return;
  await (await import("./local/running-stack.ts")).adoptRunningStack();
});

const staff = command(program, "staff", "manage who can use the console", "postproof staff list");
const PASSWORD_STDIN = [
  "--password-stdin",
  "read the password from standard input, and print no link",
] as const;
const ONLY_APPS = ["--app <list>", "limit them to these of POSTPROOF_APPS", joinLists] as const;
command(
  staff,
  "add <email>",
  "add a person, and print a one-time link that sets their password",
  "postproof staff add jo@acme.example --role support",
)
  .requiredOption("--role <role>", "viewer, support or admin")
  .option(...ONLY_APPS)
  .option(...PASSWORD_STDIN)
  .action(async (email, options) => (await import("./staff.ts")).add(email, options));
command(
  staff,
  "change <email>",
  "change a person's role or apps",
  "postproof staff change jo@acme.example --role admin",
)
  .option("--role <role>", "viewer, support or admin")
  .option(...ONLY_APPS)
  .option("--all-apps", "lift the limit to some apps")
  .action(async (email, options) => (await import("./staff.ts")).change(email, options));
command(staff, "list", "list the staff", "postproof staff list").action(async () =>
  (await import("./staff.ts")).list(),
);
command(
  staff,
  "reset <email>",
  "end a person's password and second factor, and print a new link",
  "postproof staff reset jo@acme.example",
)
  .option(...PASSWORD_STDIN)
  .action(async (email, options) => (await import("./staff.ts")).reset(email, options));
command(
  staff,
  "remove <email>",
  "end a person's access at once",
  "postproof staff remove jo@acme.example",
).action(async (email) => (await import("./staff.ts")).remove(email));

command(
  program,
  "trace <id>",
  "tell what became of a mail; takes whatever the console's search takes",
  "postproof trace signup-4821",
)
  .option("--json", "print JSON")
  .action(async (id, options) => (await import("./trace.ts")).trace(id, options));

function explain(error: unknown): string {
  const cause = rootCause(error);
  if (error instanceof OperatorError) return error.message;
  if (cause instanceof OperatorError) return cause.message;
  const { message, at = [] } = describeError(error);
  if (isUnavailable(error)) return `The database does not answer (${message}). Check DATABASE_URL.`;
  return [message, ...at].join("\n  ");
}

await program.parseAsync().catch((error) => {
  // Not through the console, which the roles turn into log lines.
  // A start that failed halfway leaves timers behind: the process must end, or no supervisor would start it again.
  process.stderr.write(`${explain(error)}\n`, () => process.exit(1));
});
