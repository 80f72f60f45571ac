/** `refused`: a definite negative result. `input`: invalid usage or input. `unavailable`: no result was obtained. */
export type ErrorKind = "refused" | "input" | "unavailable";

/** An expected failure. Its message is shown to users, and states the cause and, where known, the remedy. */
export class IstoError extends Error {
  override name = "IstoError";
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or library error, such as `ENOENT`. */
export function getErrorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? error.code?.toString() : undefined;
}
