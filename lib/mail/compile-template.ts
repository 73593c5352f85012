import Handlebars from "handlebars";
import { OperatorError } from "../base/operator-error.ts";
import type { TemplateValues } from "./template-values.ts";

export const PARTS = ["subject", "text", "html"] as const;
export type Part = (typeof PARTS)[number];
export type Template = (values: TemplateValues) => string;

type Fault = { line: number; cause: string };

const CONDITIONS = ["if", "unless"];

const namesOf = (values: object, prefix = ""): string[] =>
  Object.entries(values).flatMap(([name, value]) =>
    typeof value === "object" ? namesOf(value, `${name}.`) : prefix + name,
  );

/** Handlebars would print nothing for a misspelt name, or fail only when a real mail reaches it. */
function* faultsIn(program: hbs.AST.Program | undefined, names: string[]): Generator<Fault> {
  for (const statement of program?.body ?? []) {
    const { type, loc } = statement;
    if (type === "ContentStatement" || type === "CommentStatement") continue;
    const fault = (cause: string) => ({ line: loc.start.line, cause });
    const tag = statement as hbs.AST.BlockStatement & { escaped?: boolean };
    const isCondition =
      type === "BlockStatement" && CONDITIONS.includes(tag.path.original) && tag.params.length === 1;
    const isValue = type === "MustacheStatement" && tag.params.length === 0 && !tag.hash;
    if (!isCondition && !isValue) {
      yield fault("a template can use only {{name}}, {{#if name}}, {{#unless name}} and {{else}}");
      continue;
    }
    const { original: name } = (isCondition ? tag.params[0] : tag.path) as hbs.AST.PathExpression;
    if (!names.includes(name)) yield fault(`"${name}" is not a value; there are ${names.join(", ")}`);
    if (tag.escaped === false) yield fault(`values are always escaped: write {{${name}}}`);
    yield* faultsIn(tag.program, names);
    yield* faultsIn(tag.inverse, names);
  }
}

function syntaxFault(source: string): Fault | undefined {
  try {
    Handlebars.parse(source);
    return undefined;
  } catch (error) {
    const { message, lineNumber } = error as Handlebars.Exception;
    const line = lineNumber ?? Number(/on line (\d+)/.exec(message)?.[1] ?? 1);
    const unclosed = message.endsWith("got 'EOF'");
    return { line, cause: unclosed ? "the file ends before an {{#if}} or a {{ is closed" : message };
  }
}

export function compileTemplate(file: string, source: string, part: Part, sample: TemplateValues): Template {
  const fault = syntaxFault(source) ?? faultsIn(Handlebars.parse(source), namesOf(sample)).next().value;
  if (fault) throw new OperatorError(`Mail template ${file}:${fault.line}: ${fault.cause}`);
  return Handlebars.compile(source, { noEscape: part !== "html", knownHelpersOnly: true, data: false });
}
