import type { Service } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Field } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { Input, Textarea } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { parsePairs } from "./credential-fields";

export function ProgramFields({ service }: { service: Service }) {
  const t = useT();
  return (
    <>
      <Field label={t("Command")} hint={t("The program alone. No shell reads it.")}>
        <Input name="command" required defaultValue={service.command} className="font-mono text-xs" />
      </Field>
      <Field
        label={t("Arguments")}
        optional
        hint={t("One on each line. If you change any, give the hidden ones again.")}
      >
        <Textarea name="args" rows={4} defaultValue={service.args?.join("\n")} />
      </Field>
      <Field label={t("Working folder")} optional>
        <Input name="cwd" defaultValue={service.cwd} className="font-mono text-xs" />
      </Field>
      <Field
        label={t("Environment")}
        optional
        hint={t("One on each line, as `NAME=value`. It replaces all that are stored; left empty, they stay.")}
      >
        <Textarea name="env" rows={2} />
      </Field>
      <Notice tone="warning">
        {t("It runs on the gateway's machine, with the gateway's rights, as soon as you save.")}
      </Notice>
    </>
  );
}

export function readProgram(values: FormValues, service: Service) {
  const env = values.lines("env");
  const keepsArguments = values.raw("args").replaceAll("\r\n", "\n") === service.args?.join("\n");
  return {
    command: values.text("command"),
    args: keepsArguments ? undefined : values.lines("args"),
    cwd: values.text("cwd"),
    env: env.length > 0 ? parsePairs(env, "=") : undefined,
  };
}
