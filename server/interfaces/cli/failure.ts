import type { ErrorBody, ErrorCode } from "@/server/platform/errors";

/** The gateway's codes, and those of what can only go wrong on this side. */
export type FailureCode = ErrorCode | "GATEWAY_UNREACHABLE" | "FAILED";

export interface FailureBody {
  error: Omit<ErrorBody, "code"> & { code: FailureCode };
}

export const exitCodes = {
  failed: 1,
  usage: 2,
  signedOut: 3,
  refused: 4,
  notFound: 5,
  conflict: 6,
  needsConfirmation: 7,
  needsApproval: 8,
  needsConnection: 9,
  unreachable: 10,
  tryLater: 11,
  drift: 12,
  interrupted: 130,
} as const;

const codesByExit: [number, FailureCode[]][] = [
  [
    exitCodes.usage,
    ["INVALID_ARGUMENTS", "INVALID_SERVICE", "INVALID_CURSOR", "CONNECTION_SELECTION_REQUIRED", "TOO_LARGE"],
  ],
  [exitCodes.signedOut, ["UNAUTHENTICATED"]],
  [exitCodes.refused, ["PERMISSION_DENIED", "POLICY_VIOLATION", "APPROVAL_DENIED", "ADDRESS_NOT_ALLOWED", "PAUSED"]],
  [exitCodes.refused, ["PLAN_UPGRADE_REQUIRED", "TOOL_CALL_LIMIT_EXCEEDED"]],
  [exitCodes.notFound, ["NOT_FOUND", "TOOL_NOT_FOUND", "CONNECTION_NOT_FOUND", "LOG_NOT_FOUND", "TOOL_SUNSET"]],
  [exitCodes.conflict, ["CONFLICT"]],
  [exitCodes.needsConfirmation, ["CONFIRMATION_REQUIRED"]],
  [exitCodes.needsApproval, ["APPROVAL_REQUIRED"]],
  [exitCodes.needsConnection, ["AUTH_REQUIRED", "AUTH_EXPIRED"]],
  [exitCodes.unreachable, ["GATEWAY_UNREACHABLE"]],
];

export function exitCodeOf({ code, retryable }: FailureBody["error"]): number {
  const listed = codesByExit.find(([, codes]) => codes.includes(code));
  return listed?.[0] ?? (retryable ? exitCodes.tryLater : exitCodes.failed);
}

/** Ends a command. The message says what happened and what to do next. */
export class Failure extends Error {
  /** What `--json` prints: the gateway's own answer, or one in its shape. */
  body: FailureBody;
  /** The next step in the command's own terms, for people. */
  advice?: string;

  constructor(
    readonly code: FailureCode,
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
    const isUnreachable = code === "GATEWAY_UNREACHABLE";
    const fault = isUnreachable || code === "INTERNAL_ERROR" ? "gateway" : "caller";
    this.body = { error: { code, message, fault, retryable: isUnreachable, details } };
  }

  static fromBody(body: FailureBody): Failure {
    return Object.assign(new Failure(body.error.code, body.error.message, body.error.details), { body });
  }

  advise(advice: string): this {
    this.advice = advice;
    return this;
  }
}

export const isFailure = (error: unknown, ...codes: FailureCode[]): error is Failure =>
  error instanceof Failure && codes.includes(error.code);
