import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { VisibleText } from "@/components/ui/visible-text";
import { stringifyJson } from "@/server/platform/json";
import type { Property, SchemaShape } from "./schema-shape";

/** A shape's fields and its alternatives, or those of its items. */
function entriesOf(t: Translate, shape: SchemaShape): Property[] {
  const alternatives = shape.alternatives.map((one, index) => ({
    name: t("(form {number})", { number: index + 1 }),
    isRequired: false,
    shape: one,
  }));
  return [...shape.properties, ...alternatives];
}

export function SchemaOutline({ shape }: { shape: SchemaShape }) {
  const t = useT();
  const entries = entriesOf(t, shape);
  if (entries.length === 0) return <p className="rounded-lg border p-4 text-muted">{t("It declares no arguments.")}</p>;
  return (
    <ul className="divide-y rounded-lg border">
      {entries.map((entry) => (
        <Entry key={entry.name} {...entry} />
      ))}
    </ul>
  );
}

function Entry({ name, isRequired, shape }: Property) {
  const t = useT();
  const inner = shape.items ?? shape;
  const { choices } = inner;
  const limits: [Message, string][] =
    choices.length > 0
      ? [[msg("One of|schema"), choices.map((one) => stringifyJson(one)).join(", ")], ...shape.limits]
      : shape.limits;
  const innerCount = entriesOf(t, inner).length;
  return (
    <li className="flex flex-col gap-1 px-3 py-2.5 wrap-anywhere">
      <p className="flex flex-wrap items-center gap-x-2">
        <code className="text-xs font-medium">
          <VisibleText text={name} />
        </code>
        <span className="text-xs text-muted">{shape.describeType(t)}</span>
        {isRequired && <Badge tone="accent">{t("Required")}</Badge>}
        {shape.keyword("deprecated") === true && <Badge tone="warning">{t("Deprecated")}</Badge>}
      </p>
      {shape.description && (
        <p className="whitespace-pre-line">
          <VisibleText text={shape.description} />
        </p>
      )}
      {limits.length > 0 && (
        <p className="flex flex-wrap gap-x-4 text-xs text-muted">
          {limits.map(([label, value]) => (
            <span key={label.english}>
              {t(label)} <code className="text-text">{value}</code>
            </span>
          ))}
        </p>
      )}
      {innerCount > 0 && (
        <Disclosure
          summary={
            inner.properties.length > 0
              ? t("{count, plural, one {# field} other {# fields}}", { count: innerCount })
              : t("{count, plural, one {# form} other {# forms}}", { count: innerCount })
          }
        >
          <SchemaOutline shape={inner} />
        </Disclosure>
      )}
    </li>
  );
}
