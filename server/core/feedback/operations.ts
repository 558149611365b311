import { ratingOperations } from "./ratings";
import { getRecommendations } from "./recommendations/get-recommendations";
import { queueOperations } from "./reports/queue";
import { reportTool } from "./reports/report-tool";

export const feedbackOperations = [...ratingOperations, getRecommendations, reportTool, ...queueOperations];
