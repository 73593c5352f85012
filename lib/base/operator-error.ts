/** A fault that the operator can fix. The command prints its message alone, with no stack trace. */
export class OperatorError extends Error {
  override name = "OperatorError";
}

/** By name, because Next.js bundles its own copy of the class. */
export const isOperatorError = (thrown: unknown): thrown is OperatorError =>
  thrown instanceof Error && thrown.name === "OperatorError";
