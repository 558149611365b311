import { exportToolLogs } from "./export/export-tool-logs";
import { getOverview } from "./get-overview";
import { getToolLog } from "./get-tool-log";
import { getToolUsage } from "./get-tool-usage";
import { searchToolLogs } from "./search-tool-logs";

export const analyticsOperations = [getToolUsage, searchToolLogs, getOverview, getToolLog, exportToolLogs];
