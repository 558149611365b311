export const workflowLimits = {
  steps: 100,
  allowedTools: 100,
  inputs: 100,
  instructionChars: 100_000,
  /** Steps or instructions with the declared inputs, as JSON. A schedule's inputs may take as much again. */
  definitionBytes: 1_000_000,
  references: 2000,
  referenceChars: 1000,
  tags: 20,
  perMember: 2000,
  scheduleGapMinutes: 5,
} as const;
