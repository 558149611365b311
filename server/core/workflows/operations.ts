import { draftWorkflow } from "./drafts/draft-workflow";
import { listWorkflows } from "./list-workflows";
import { scheduleOperations } from "./schedules/operations";
import { sharingOperations } from "./sharing-operations";
import { createWorkflow, deleteWorkflow, getWorkflow, updateWorkflow } from "./workflow-operations";

export const workflowOperations = [
  listWorkflows,
  getWorkflow,
  createWorkflow,
  updateWorkflow,
  deleteWorkflow,
  draftWorkflow,
  ...sharingOperations,
  ...scheduleOperations,
];
