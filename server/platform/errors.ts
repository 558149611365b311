export type Fault = "caller" | "upstream" | "gateway";

interface ErrorKind {
  status: number;
  fault: Fault;
  retryable: boolean;
}

export const errorKinds = {
  INVALID_ARGUMENTS: { status: 400, fault: "caller", retryable: false },
  INVALID_SERVICE: { status: 400, fault: "caller", retryable: false },
  INVALID_CURSOR: { status: 400, fault: "caller", retryable: false },
  CURSOR_EXPIRED: { status: 400, fault: "caller", retryable: false },
  CONNECTION_SELECTION_REQUIRED: { status: 400, fault: "caller", retryable: false },
  UNAUTHENTICATED: { status: 401, fault: "caller", retryable: false },
  PLAN_UPGRADE_REQUIRED: { status: 402, fault: "caller", retryable: false },
  TOOL_CALL_LIMIT_EXCEEDED: { status: 402, fault: "caller", retryable: false },
  INSUFFICIENT_BALANCE: { status: 402, fault: "caller", retryable: false },
  SPENDING_LIMIT_EXCEEDED: { status: 402, fault: "caller", retryable: false },
  PAYMENT_REQUIRED: { status: 402, fault: "caller", retryable: false },
  PERMISSION_DENIED: { status: 403, fault: "caller", retryable: false },
  POLICY_VIOLATION: { status: 403, fault: "caller", retryable: false },
  APPROVAL_DENIED: { status: 403, fault: "caller", retryable: false },
  ADDRESS_NOT_ALLOWED: { status: 403, fault: "caller", retryable: false },
  NOT_FOUND: { status: 404, fault: "caller", retryable: false },
  TOOL_NOT_FOUND: { status: 404, fault: "caller", retryable: false },
  CONNECTION_NOT_FOUND: { status: 404, fault: "caller", retryable: false },
  LOG_NOT_FOUND: { status: 404, fault: "caller", retryable: false },
  METHOD_NOT_ALLOWED: { status: 405, fault: "caller", retryable: false },
  CONFLICT: { status: 409, fault: "caller", retryable: false },
  TOOL_SUNSET: { status: 410, fault: "caller", retryable: false },
  ANSWER_LOST: { status: 410, fault: "gateway", retryable: false },
  TOO_LARGE: { status: 413, fault: "caller", retryable: false },
  READ_LIMIT_EXCEEDED: { status: 422, fault: "caller", retryable: false },
  PAUSED: { status: 423, fault: "caller", retryable: false },
  // Not 401: that status is kept for the caller's own key, and makes clients sign in again.
  AUTH_REQUIRED: { status: 424, fault: "caller", retryable: false },
  AUTH_EXPIRED: { status: 424, fault: "caller", retryable: false },
  CONFIRMATION_REQUIRED: { status: 428, fault: "caller", retryable: false },
  APPROVAL_REQUIRED: { status: 428, fault: "caller", retryable: true },
  RATE_LIMITED: { status: 429, fault: "caller", retryable: true },
  UPSTREAM_RATE_LIMITED: { status: 429, fault: "upstream", retryable: true },
  UPSTREAM_PLAN_LIMIT: { status: 429, fault: "caller", retryable: false },
  CANCELLED: { status: 499, fault: "caller", retryable: false },
  INTERNAL_ERROR: { status: 500, fault: "gateway", retryable: false },
  UPSTREAM_ERROR: { status: 502, fault: "upstream", retryable: false },
  OVERLOADED: { status: 503, fault: "gateway", retryable: true },
  SHUTTING_DOWN: { status: 503, fault: "gateway", retryable: true },
  STORAGE_UNAVAILABLE: { status: 503, fault: "gateway", retryable: true },
  SUBSCRIPTION_UNAVAILABLE: { status: 503, fault: "gateway", retryable: true },
  ANALYTICS_UNAVAILABLE: { status: 503, fault: "gateway", retryable: true },
  UPSTREAM_TIMEOUT: { status: 504, fault: "upstream", retryable: true },
} as const satisfies Record<string, ErrorKind>;

export type ErrorCode = keyof typeof errorKinds;

export interface ErrorBody {
  code: ErrorCode;
  message: string;
  fault: Fault;
  retryable: boolean;
  details: Record<string, unknown>;
}

/** A failure that its caller is told about. The message says what happened and what to do next. */
export class ToolgateError extends Error {
  readonly fault: Fault;
  readonly retryable: boolean;

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: Record<string, unknown> = {},
    overrides: { fault?: Fault; retryable?: boolean } = {},
  ) {
    super(message);
    this.fault = overrides.fault ?? errorKinds[code].fault;
    this.retryable = overrides.retryable ?? errorKinds[code].retryable;
  }

  /** Rebuilds an error that was sent between threads, or whose body was rewritten. */
  static fromBody(body: ErrorBody): ToolgateError {
    return new ToolgateError(body.code, body.message, body.details, body);
  }

  toJSON(): ErrorBody {
    const { code, message, fault, retryable, details } = this;
    return { code, message, fault, retryable, details };
  }
}

export function withDetails(error: ToolgateError, details: Record<string, unknown>): ToolgateError {
  return ToolgateError.fromBody({ ...error.toJSON(), details: { ...error.details, ...details } });
}

/** A reason why the server can't start. It is printed alone, with no stack. */
export class StartupError extends Error {}

export function messageOf(error: unknown): string {
  // A connection tried over several addresses fails with an empty message and one error for each.
  if (error instanceof AggregateError && !error.message) return messageOf(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  // Prisma prints the query with all of its values, and then what is wrong with it.
  const quotesQuery = error.name === "PrismaClientValidationError";
  return quotesQuery ? error.message.slice(error.message.lastIndexOf("\n") + 1) : error.message;
}

/** The `code` of a system or driver error, such as `EADDRINUSE`. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** The error and those that it wraps, outermost first. */
export function causesOf(error: unknown, depth = 5): Error[] {
  if (!(error instanceof Error) || depth === 0) return [];
  const inner: unknown[] = [error.cause, ...(error instanceof AggregateError ? (error.errors as unknown[]) : [])];
  return [error, ...inner.flatMap((one) => causesOf(one, depth - 1))];
}

/** Libraries and drivers wrap what our own client or guard threw. */
export const toolgateErrorIn = (error: unknown) => causesOf(error).find((cause) => cause instanceof ToolgateError);
