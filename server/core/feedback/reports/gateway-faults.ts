import { Mutex } from "async-mutex";
import { messageOf, type ErrorBody, type ErrorCode } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import { pacer } from "@/server/platform/pacing";
import { storableText } from "@/server/platform/text";
import type { Caller } from "../../identity/caller";
import type { Tenants } from "../../tenancy/tenants";
import { feedbackLimits } from "../limits";
import { fileReport, reportIdOf, type Filing } from "./stored-reports";

/** A report could not be stored either. */
const unfiledCodes: ErrorCode[] = ["STORAGE_UNAVAILABLE", "SHUTTING_DOWN"];

/** Nothing for a failure that is not the gateway's to mend. */
function reasonFor({ code, fault, details }: ErrorBody): string | undefined {
  // The upstream dropped the tool, but it is the catalog that is out of date.
  if (code === "TOOL_NOT_FOUND" && details.reason === "removed_upstream") return details.reason;
  if (fault !== "gateway" || unfiledCodes.includes(code)) return undefined;
  return details.reason === "reference_unresolved" ? details.reason : code.toLowerCase();
}

/** The gateway's own faults. They wait in memory and are stored together, so that no call waits for a report. */
export class GatewayFaults {
  private readonly waiting = new Map<string, Filing>();
  private readonly turn = new Mutex();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly tenants: Tenants) {}

  /** For any call that failed. Answers the error to give its caller, which says so if it was filed. */
  file(caller: Caller, toolName: string, logId: string, error: ErrorBody): ErrorBody {
    // An error's words are a payload, and stay in the log under its permissions.
    return this.gather(caller, toolName, error, { logIds: [logId], description: null });
  }

  /**
   * For any operation that failed. With no log row to show, the report says where the cause is. Its caller is promised
   * no report, since that cause may be a database which can't store one.
   */
  fileUnlogged(caller: Caller, operationName: string, error: ErrorBody): void {
    const { error_id: errorId, reported } = error.details;
    if (error.code !== "INTERNAL_ERROR" || reported || typeof errorId !== "string") return;
    const description = `The operator can find ${errorId} in the server's log.`;
    this.gather(caller, operationName, error, { logIds: [], description });
  }

  private gather(
    { organization }: Caller,
    toolName: string,
    error: ErrorBody,
    { logIds, description }: Pick<Filing, "logIds" | "description">,
  ): ErrorBody {
    const reason = reasonFor(error);
    if (!reason) return error;
    const subject = { organizationId: organization.id, toolName: storableText(toolName), reason };
    const id = reportIdOf(subject);
    const earlier = this.waiting.get(id);
    if (!earlier && this.waiting.size >= feedbackLimits.faultsWaiting) return error;
    this.waiting.set(id, {
      ...subject,
      memberId: null,
      count: (earlier?.count ?? 0) + 1,
      description: description ?? earlier?.description ?? null,
      logIds: [...logIds, ...(earlier?.logIds ?? [])].slice(0, feedbackLimits.callsInEntry),
      filedAt: new Date(),
    });
    this.timer ??= setTimeout(() => void this.save(), feedbackLimits.faultSaveSeconds * 1000).unref();
    const message = `${error.message} Toolgate has reported this to your admins, so you need not.`;
    return { ...error, message, details: { ...error.details, reported: true, report_id: id } };
  }

  /** Never rejects. A filing that fails is lost, and its calls are still in the log. */
  save(): Promise<void> {
    return this.turn.runExclusive(async () => {
      clearTimeout(this.timer);
      this.timer = undefined;
      const filings = [...this.waiting.values()];
      this.waiting.clear();
      const pace = pacer();
      for (const filing of filings) {
        await this.tenants
          .change(filing.organizationId, [], (rows) => fileReport(rows, filing))
          .catch((error: unknown) => logger.warn({ cause: messageOf(error) }, "A fault's report could not be stored"));
        await pace();
      }
    });
  }
}
