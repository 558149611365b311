export const code = (text) => `\`${text}\``;

export const table = (headings, rows) =>
  [headings, headings.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => String(cell ?? "").replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");

function typeOf(schema) {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return [...new Set(choices.map(typeOf))].join(" or ");
  if ("const" in schema) return code(schema.const);
  if (schema.enum) return schema.enum.map(code).join(", ");
  return schema.items ? `list of ${typeOf(schema.items)}` : [schema.type ?? "any"].flat().join(" or ");
}

/** The name, type, default and description of each field of an object's JSON Schema. */
export const fieldRows = ({ properties, required = [] }) =>
  Object.entries(properties).map(([field, schema]) => [
    code(field),
    typeOf(schema),
    required.includes(field) ? "required" : "default" in schema ? code(JSON.stringify(schema.default)) : "",
    schema.description,
  ]);
