/** A fault that the operator can fix. The command prints its message alone, with no stack trace. */
export class OperatorError extends Error {}
