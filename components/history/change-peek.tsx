import clsx from "clsx";
import type { Change } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { CopyableId } from "@/components/ui/copy-button";
import { Fact, Facts } from "@/components/ui/facts";
import { PeekSection } from "@/components/ui/peek-panel";
import { Prose } from "@/components/ui/prose";
import { ExactTime } from "@/components/ui/time";
import { changedFields, describeAuthor, describeChange, describeField, describeValue } from "./describe-change";

export function ChangePeek({ change }: { change: Change }) {
  const t = useT();
  const { before, after } = change;
  const changed = changedFields(change);
  const fields = Object.keys({ ...before, ...after });
  const sides = [
    { label: t("Before"), state: before },
    { label: t("After"), state: after },
  ].filter(({ state }) => state);
  return (
    <>
      <p className="font-medium wrap-anywhere">
        <Prose text={describeChange(t, change)} />
      </p>
      <Facts>
        <Fact label={t("When")}>
          <ExactTime at={change.timestamp} />
        </Fact>
        <Fact label={t("By")}>{describeAuthor(t, change)}</Fact>
        <Fact label={t("Concerns")}>{change.subject_name}</Fact>
        <Fact label={t("From|address")}>{change.source_address}</Fact>
        <Fact label={t("With the key")}>{change.key_id && <CopyableId id={change.key_id} label={t("key ID")} />}</Fact>
        <Fact label={t("Operation")}>
          <code className="text-xs">{change.operation}</code>
        </Fact>
        <Fact label="ID">
          <CopyableId id={change.change_id} label={t("change ID")} />
        </Fact>
      </Facts>
      {fields.length > 0 && (
        <PeekSection title={t("Before and after")}>
          <table aria-label={t("Before and after")} className="w-full table-fixed text-left wrap-anywhere">
            <thead className="text-xs text-muted">
              <tr>
                {[t("Field"), ...sides.map(({ label }) => label)].map((label) => (
                  <th key={label} scope="col" className="pb-1.5 font-medium first:w-32">
                    {label}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {fields.map((field) => (
                <tr
                  key={field}
                  className={clsx("border-t align-top", changed.includes(field) ? "font-medium" : "text-muted")}
                >
                  <th scope="row" className="py-1.5 pr-2 font-normal text-muted first-letter:uppercase">
                    {describeField(field)}
                  </th>
                  {sides.map(({ label, state }) => (
                    <td key={label} className="py-1.5 pr-2">
                      {describeValue(t, state?.[field])}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </PeekSection>
      )}
    </>
  );
}
