import type { JsonObject } from "@/server/platform/json";

// All that a call needs from the document, worked out at import. Stored as JSON with each tool.

export type Style =
  | "simple"
  | "label"
  | "matrix"
  | "form"
  | "spaceDelimited"
  | "pipeDelimited"
  | "tabDelimited"
  | "deepObject"
  /** The whole value as JSON text. */
  | "json";

export interface Serialization {
  style: Style;
  explode: boolean;
}

export interface ParameterBinding extends Serialization {
  /** The name that the upstream knows. */
  name: string;
  /** The name that the caller uses. */
  argument: string;
  required: boolean;
  /** Sent when a header's argument is left out. */
  defaultText?: string;
  /** The template is `{+name}` or `{name+}`, whose slashes are meant as slashes. */
  spansSegments?: boolean;
}

/** One segment of a path: encoded text and the parameters between it. */
export type PathSegment = (string | ParameterBinding)[];

/** A field of a form that is not sent the default way. */
export interface FieldBinding {
  name: string;
  serialization?: Serialization;
  mediaType?: string;
  /** Its strings are base64, and are sent as files. */
  isFile?: boolean;
}

export type BodyFormat =
  | { kind: "json" | "text"; mediaType: string }
  | { kind: "form" | "multipart"; mediaType: string; fields: FieldBinding[] }
  | { kind: "binary"; mediaTypes: string[] };

export interface BodyBinding {
  format: BodyFormat;
  required: boolean;
  /** The body is every argument but these. Without this list, it is the argument `body`. */
  besideArguments?: string[];
  /** Fields that every call sends. */
  fixed?: JsonObject;
}

export interface OperationBinding {
  method: string;
  /** The operation's own server: a path on the service's origin, or a whole URL. */
  server?: string;
  path: PathSegment[];
  /** The encoded query that is part of the path in the document, as in `/responses?beta=true`. */
  fixedQuery?: string;
  query: ParameterBinding[];
  /** By lower-case name. */
  fixedHeaders?: Record<string, string>;
  headers: ParameterBinding[];
  cookies: ParameterBinding[];
  accept?: string;
  body?: BodyBinding;
}

/** `GET /orders/{id}` */
export function requestLineOf({
  method,
  server = "",
  path,
}: Pick<OperationBinding, "method" | "server" | "path">): string {
  const segments = path.map((parts) =>
    parts.map((part) => (typeof part === "string" ? part : `{${part.name}}`)).join(""),
  );
  return `${method} ${server}/${segments.join("/").replace(/^\//, "")}`;
}
