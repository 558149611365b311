"use client";

import { useMutation } from "@tanstack/react-query";
import type { KeyboardEvent } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useMemberSource } from "@/components/pickers/option-sources";
import { PickerField } from "@/components/pickers/picker-fields";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { JsonBlock } from "@/components/ui/code-block";
import { Field } from "@/components/ui/field";
import { Form } from "@/components/ui/form";
import { Textarea } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { isJsonObject, stringifyJson, type Json } from "@/server/platform/json";

function submitOnControlEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.form?.requestSubmit();
}

export function TryQuery({ service }: { service: string }) {
  const t = useT();
  const { may } = useViewer();
  const members = useMemberSource({ status: "active" });
  const attempt = useMutation(useTRPC().try_query.mutationOptions({ meta: { skipRefresh: true } }));
  return (
    <Form
      onSubmit={(values) =>
        attempt.mutate({ service, sql: values.text("sql"), user_id: values.optionalText("user_id") })
      }
    >
      <Field
        label="SQL"
        hint={t("It runs under the saved policy, within your own limits too, and is logged as your call.")}
      >
        <Textarea name="sql" required rows={3} placeholder="SELECT * FROM …" onKeyDown={submitOnControlEnter} />
      </Field>
      <div className="flex flex-wrap items-end gap-2">
        {may("tool-permissions:Read") && may("members:Read") && (
          <PickerField label={t("Try it as")} name="user_id" source={members} prompt={t("Yourself")} />
        )}
        <Button type="submit" pending={attempt.isPending}>
          {t("Run query")}
        </Button>
      </div>
      {attempt.error && <Notice tone="danger">{failureMessageOf(attempt.error)}</Notice>}
      {attempt.data && <Outcome {...attempt.data} />}
    </Form>
  );
}

function Outcome({ answer, refused_member, member_would_need }: Outputs["try_query"]) {
  const t = useT();
  const { error, truncation } = answer;
  const { result } = answer;
  if (error)
    return (
      <Notice
        tone="danger"
        title={refused_member || error.code === "PERMISSION_DENIED" ? t("Refused") : t("It did not run through")}
      >
        {error.message}
      </Notice>
    );
  const rows = isJsonObject(result) && Array.isArray(result.rows) ? result.rows.filter(isJsonObject) : undefined;
  return (
    <>
      {member_would_need && (
        <Notice tone="info">
          {t("This member's own call would wait for {demand, select, approval {approval} other {confirmation}}.", {
            demand: member_would_need,
          })}
        </Notice>
      )}
      {rows ? <Rows rows={rows} /> : <JsonBlock value={result} label={t("Result")} />}
      {truncation && (
        <Notice tone="info">
          {truncation.hint
            ? t("There are more rows. {hint}", { hint: truncation.hint })
            : t("The answer is too long to show whole.")}
        </Notice>
      )}
    </>
  );
}

const shownRows = 200;

function Rows({ rows }: { rows: Record<string, Json>[] }) {
  const t = useT();
  const names = Object.keys(rows[0] ?? {});
  const cell = (value: Json = null) => (typeof value === "string" ? value : stringifyJson(value));
  return (
    <div className="flex flex-col gap-1.5">
      {rows.length > 0 && (
        <div role="region" aria-label={t("Rows")} tabIndex={0} className="max-h-96 overflow-auto rounded-lg border">
          <table className="min-w-full font-mono text-xs whitespace-nowrap">
            <thead className="sticky top-0 bg-subtle text-left text-muted">
              <tr className="h-8">
                {names.map((name) => (
                  <th key={name} scope="col" className="px-3 font-medium">
                    {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.slice(0, shownRows).map((row, index) => (
                <tr key={index} className="h-8 border-t">
                  {names.map((name) => (
                    <td key={name} className={row[name] === null ? "px-3 text-muted" : "px-3"}>
                      {cell(row[name])}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      <p role="status" className="text-xs text-muted">
        {rows.length > shownRows
          ? t("{count, number} rows, of which the first {shownRows} are shown", { count: rows.length, shownRows })
          : t("{count, plural, one {# row} other {# rows}}", { count: rows.length })}
      </p>
    </div>
  );
}
