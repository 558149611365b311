import type { z } from "zod";
import type { Json, JsonObject } from "@/server/platform/json";
import type { Ask } from "../ai/chat";
import type { Diagnosis } from "../http-failure";
import type { Effect, ToolOutput } from "../provider";
import type { Api, Reply, RequestParts, Route, Settings } from "./api";
import type { OauthProfile } from "./oauth-profile";
import type { Shape } from "./shape";

/** A built-in service. Its tools, connect form, probe and docs all come from this. */
export interface Provider {
  /** Starts the name of each of its tools. */
  name: string;
  displayName: string;
  /** One line, for the gallery. */
  summary: string;
  /** An Iconify name, from `logos` or `simple-icons`. */
  logo?: string;
  /** The operator can give another. */
  baseUrl: string;
  /** Sent with every request, by lower-case name. */
  headers?: Record<string, string> | ((settings: Settings) => Record<string, string>);
  /** How a tool with no `send` writes its body. The default is JSON. */
  bodyFormat?: "json" | "form";
  /** What an admin may change without a new release, such as a model's name. */
  settings?: Record<string, { default: string; description: string; check?: z.ZodType<string> }>;
  /** The ways to connect. A service that needs no credential has none. */
  auth?: { key?: KeyProfile; oauth?: OauthProfile };
  /** A read that proves a connection. `connectedAs` is the path of the account's name in its result. */
  probe: {
    action: string;
    arguments?: JsonObject;
    connectedAs?: string;
    /** Its definition, if it is none of the tools that agents get. */
    unlisted?: BuiltinTool;
  };
  /** Sees every reply. Answers nothing where the status says it all, and for a success. */
  diagnose?: (reply: Reply) => Diagnosis | undefined;
  tools: BuiltinTool[];
}

/** A key or token that a person copies from the provider. */
interface KeyProfile {
  label: string;
  /** Where to get one, and what to allow it. */
  help: string;
  url: string;
  /** It goes in `Authorization` with no `Bearer` before it. */
  isBare?: boolean;
}

interface ToolBasics<Input extends z.ZodObject> {
  /** The tool's name after the service's. Rules hang on it, so it never changes. */
  action: string;
  description: string;
  effect: Effect;
  /** The OAuth scopes that allow it, the least first. Any one will do. */
  scopes?: string[];
  /** For a tool that often needs longer than the usual default. */
  timeoutSeconds?: number;
  input: Input;
}

interface OneRequest<Args> {
  /** `{name}` takes that argument; `{+name}` keeps its slashes. */
  request: Route;
  /** Without it, the other arguments are the query of a GET or DELETE, and else the body. */
  send?(args: Args, settings: Settings): RequestParts;
  /** What to keep of the reply. */
  result: Shape<Args>;
}

interface Steps<Args> {
  /** For a tool that takes several requests, or answers with a file. */
  run(api: Api, args: Args): Promise<ToolOutput>;
}

interface Prompt<Args> {
  /** For a tool that asks the organization's model, and no API. */
  prompt(ask: Ask, args: Args): Promise<Json>;
}

export type BuiltinTool<Input extends z.ZodObject = z.ZodObject> = ToolBasics<Input> &
  (OneRequest<z.output<Input>> | Steps<z.output<Input>> | Prompt<z.output<Input>>);

/** Types a tool's functions by its own input. */
export function tool<Input extends z.ZodObject>(definition: BuiltinTool<Input>): BuiltinTool {
  return definition as unknown as BuiltinTool;
}

export function defineProvider(provider: Provider): Provider {
  return provider;
}
