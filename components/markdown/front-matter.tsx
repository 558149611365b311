import { parse, stringify } from "yaml";
import { useT } from "@/components/i18n/use-t";

const fenced = /^\ufeff?---[ \t]*\r?\n((?:[^\n]*\n)*?)---[ \t]*(?:\r?\n|$)/;

export function splitFrontMatter(text: string): { frontMatter?: string; body: string } {
  const match = fenced.exec(text);
  return { frontMatter: match?.[1], body: text.slice(match?.[0].length) };
}

function fieldsOf(source: string): [name: string, value: string][] | undefined {
  try {
    // Every value stays the text that was written: `1.10` isn't shown as 1.1.
    const options = { schema: "failsafe", logLevel: "error" } as const;
    const fields: unknown = parse(source, options);
    if (typeof fields !== "object" || fields === null) return undefined;
    const show = (value: unknown) => (typeof value === "string" ? value : stringify(value, options));
    return Object.entries(fields).map(([name, value]) => [name, show(value)]);
  } catch {
    return undefined;
  }
}

/** A table, or the source while it isn't valid YAML. */
export function FrontMatter({ source }: { source: string }) {
  const t = useT();
  const fields = fieldsOf(source);
  if (!fields) return <pre>{source}</pre>;
  return (
    <table aria-label={t("Front matter")} className="w-full text-sm">
      <tbody>
        {fields.map(([name, value]) => (
          <tr key={name}>
            <th scope="row" className="w-28 font-mono text-xs leading-5">
              {name}
            </th>
            <td className="wrap-anywhere whitespace-pre-wrap">{value}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
