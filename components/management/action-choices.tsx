"use client";

import clsx from "clsx";
import { useState } from "react";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";
import { Segmented } from "@/components/ui/segmented";
import { ActionLabel } from "./action-label";
import { areaPatternOf, describePattern, type Effects, type KnownAction } from "./statements";

const options = [
  { value: "unset", label: msg("Not set") },
  { value: "allow", label: msg("Allow"), tone: "success" },
  { value: "deny", label: msg("Deny"), tone: "danger" },
] as const;

interface ActionChoicesProps {
  known: KnownAction[];
  effects: Effects;
  onChange: (effects: Effects) => void;
}

const sharesArea = (action: string, known: KnownAction[]) =>
  known.some((other) => other.action !== action && areaPatternOf(other.action) === areaPatternOf(action));

/** Every action under its area's wildcard, then the policy's other patterns. */
export function ActionChoices({ known, effects, onChange }: ActionChoicesProps) {
  const t = useT();
  const listed = [
    "*",
    ...known.flatMap(({ action }) => (sharesArea(action, known) ? [areaPatternOf(action), action] : action)),
  ];
  const [patterns, setPatterns] = useState(() => [...new Set([...listed, ...effects.keys()])]);
  const [typed, setTyped] = useState("");

  function choose(pattern: string, choice: (typeof options)[number]["value"]) {
    const next = new Map(effects);
    if (choice === "unset") next.delete(pattern);
    else next.set(pattern, choice);
    onChange(next);
  }

  function addTyped() {
    const pattern = typed.trim();
    if (!pattern) return;
    setPatterns([...new Set([...patterns, pattern])]);
    choose(pattern, effects.get(pattern) ?? "allow");
    setTyped("");
  }

  function describeCover(pattern: string): string | undefined {
    const wider = ["*", areaPatternOf(pattern)].filter((one) => one !== pattern && effects.has(one));
    const denier = wider.find((one) => effects.get(one) === "deny");
    if (denier) return t("denied by {pattern}", { pattern: denier });
    return wider[0] && !effects.has(pattern) ? t("allowed by {pattern}", { pattern: wider[0] }) : undefined;
  }

  return (
    <>
      <ul className="divide-y overflow-clip rounded-lg border">
        {patterns.map((pattern) => (
          <li
            key={pattern}
            className={clsx(
              "flex items-center justify-between gap-3 px-3",
              pattern.includes("*") && "bg-subtle font-medium",
            )}
          >
            <ActionLabel summary={describePattern(t, pattern, known)} action={pattern} note={describeCover(pattern)} />
            <Segmented
              label={pattern}
              value={effects.get(pattern) ?? "unset"}
              options={options.map((option) => ({ ...option, label: t(option.label) }))}
              onChange={(choice) => choose(pattern, choice)}
            />
          </li>
        ))}
      </ul>
      <Field
        label={t("Another wildcard")}
        optional
        hint={t("`*` stands for any text, as in `*:Read*`. A wildcard also covers actions that a later release adds.")}
      >
        <div className="flex gap-2">
          <Input
            value={typed}
            maxLength={100}
            onChange={(event) => setTyped(event.target.value)}
            onKeyDown={(event) => {
              if (event.key !== "Enter") return;
              event.preventDefault();
              addTyped();
            }}
          />
          <Button onClick={addTyped}>{t("Add")}</Button>
        </div>
      </Field>
    </>
  );
}
