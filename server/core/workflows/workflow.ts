import type { Json, JsonObject } from "@/server/platform/json";

export const visibilities = ["private", "internal", "public"] as const;
export type Visibility = (typeof visibilities)[number];

export const executionModes = ["template", "instructions"] as const;

export const inputTypes = ["string", "number", "integer", "boolean", "object", "array"] as const;
export type InputType = (typeof inputTypes)[number];

export interface Step {
  toolName: string;
  /** With its references unresolved. */
  arguments: JsonObject;
  description?: string;
  connectionId?: string;
  /** The connection is one member's own, so it is left out for everyone else, who use theirs. */
  connectionOwnerId?: string;
}

export interface DeclaredInput {
  name: string;
  description?: string;
  type?: InputType;
  required: boolean;
  default?: Json;
}

interface TemplatePlan {
  mode: "template";
  steps: Step[];
}

export interface InstructionsPlan {
  mode: "instructions";
  instructions: string;
  allowedTools: string[];
}

export type Plan = TemplatePlan | InstructionsPlan;

/** What a run carries out. It may hold private values, so it is stored sealed. */
export interface Definition {
  plan: Plan;
  inputs: DeclaredInput[];
}

export interface Workflow extends Definition {
  id: string;
  /** Not the caller's, for another organization's public workflow. */
  organizationId: string;
  ownerId: string;
  name: string;
  description: string;
  tags: string[];
  visibility: Visibility;
  revision: number;
  createdAt: Date;
  updatedAt: Date;
}

export function toolNamesOf(plan: Plan): string[] {
  return plan.mode === "template" ? plan.steps.map(({ toolName }) => toolName) : plan.allowedTools;
}
