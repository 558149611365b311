import { getToolLog } from "./get-tool-log";
import { searchToolLogs } from "./search-tool-logs";

export const analyticsOperations = [searchToolLogs, getToolLog];
