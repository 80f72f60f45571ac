/** The AdCP error codes that a registry returns, with their recovery class. */
const RECOVERY_BY_CODE = {
  AUTH_INVALID: "terminal",
  AUTH_MISSING: "correctable",
  CONFLICT: "transient",
  IDEMPOTENCY_CONFLICT: "correctable",
  IDEMPOTENCY_EXPIRED: "correctable",
  INVALID_REQUEST: "correctable",
  PERMISSION_DENIED: "correctable",
  RATE_LIMITED: "transient",
  REFERENCE_NOT_FOUND: "correctable",
  SERVICE_UNAVAILABLE: "transient",
  UNSUPPORTED_FEATURE: "correctable",
  VALIDATION_ERROR: "correctable",
  VERSION_UNSUPPORTED: "correctable",
} as const;

type AdcpErrorCode = keyof typeof RECOVERY_BY_CODE;

interface AdcpErrorDetails {
  field?: string;
  retry_after?: number;
  details?: object;
  issues?: { pointer: string; keyword: string; message: string }[];
}

export interface AdcpError extends AdcpErrorDetails {
  code: AdcpErrorCode;
  /** Never includes a free-text value from the request, which may be a secret. */
  message: string;
  recovery: (typeof RECOVERY_BY_CODE)[AdcpErrorCode];
}

export function createAdcpError(code: AdcpErrorCode, message: string, details: AdcpErrorDetails = {}): AdcpError {
  return { code, message, recovery: RECOVERY_BY_CODE[code], ...details };
}

/** Fails a task without changing any state. */
export class AdcpTaskError extends Error {
  readonly error: AdcpError;

  constructor(code: AdcpErrorCode, message: string, details?: AdcpErrorDetails) {
    super(message);
    this.error = createAdcpError(code, message, details);
  }
}
