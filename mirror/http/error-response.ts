import type { FastifyError, FastifyRequest } from "fastify";
import type { Logger } from "pino";
import { type ErrorKind, getErrorCode, getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import { KB, MB } from "../../schemas/rules/limits.ts";

const STATUS_BY_ERROR_KIND: Record<ErrorKind, number> = { input: 400, refused: 409, unavailable: 503 };
const POSTGRES_DISK_FULL = "53100";

export interface ErrorResponse {
  status: number;
  headers: Record<string, string>;
  message: string;
}

/** An unexpected error is logged, and its message is not sent to the client. */
export function toErrorResponse(error: unknown, request: FastifyRequest, logger: Logger): ErrorResponse {
  if (error instanceof IstoError)
    return { status: STATUS_BY_ERROR_KIND[error.kind], headers: {}, message: error.message };
  const { statusCode: status = 500 } = error as FastifyError;
  if (status === 413) {
    const { bodyLimit } = request.routeOptions;
    const limit = bodyLimit >= MB ? `${bodyLimit / MB} MB` : `${bodyLimit / KB} KB`;
    return { status, headers: {}, message: `The request body exceeds the limit of ${limit}.` };
  }
  if (status < 500) return { status, headers: {}, message: getErrorMessage(error) };
  logger.error({ err: error, route: request.routeOptions.url }, "request failed");
  const cause = getDiskErrorMessage(error) ?? "The registry could not complete the request; its log has the cause.";
  return { status: 503, headers: { "retry-after": "60" }, message: `${cause} Try again later.` };
}

/** The SQLite engine reports a full disk as an I/O error. */
export function getDiskErrorMessage(error: unknown): string | undefined {
  const isDiskFull =
    getErrorCode(error) === POSTGRES_DISK_FULL || /disk is full|disk I\/O error|ENOSPC/.test(getErrorMessage(error));
  return isDiskFull ? "The registry can't write to its disk, which may be full." : undefined;
}
