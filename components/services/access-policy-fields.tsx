import type { Service } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Choice } from "@/components/ui/choice";
import { Field, FieldGroup } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { Textarea } from "@/components/ui/input";
import type { httpMethods } from "@/server/providers/http/access-policy";

type AccessPolicy = NonNullable<Service["access_policy"]>;

const methods = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"] satisfies [...typeof httpMethods];
const readsAnywhere: AccessPolicy = { methods: ["GET", "HEAD"], path_prefixes: ["/"] };

export function describeAccessPolicy(t: Translate, { methods = [], path_prefixes = [] }: AccessPolicy): string {
  const values = { methods: methods.join(", "), prefixes: path_prefixes.join(", ") };
  return path_prefixes.includes("/")
    ? t("{methods} on any path", values)
    : t("{methods} on paths under {prefixes}", values);
}

export function AccessPolicyFields({ policy = readsAnywhere }: { policy?: AccessPolicy }) {
  const t = useT();
  return (
    <>
      <FieldGroup legend={t("Methods that agents may send")}>
        <div className="flex flex-wrap gap-x-5 gap-y-2">
          {methods.map((method) => (
            <Choice
              key={method}
              type="checkbox"
              name="methods"
              value={method}
              label={method}
              defaultChecked={policy.methods?.includes(method)}
            />
          ))}
        </div>
      </FieldGroup>
      <Field label={t("Path prefixes")} hint={t("One on each line, after the base URL. `/` is every path.")}>
        <Textarea name="path_prefixes" rows={2} required defaultValue={policy.path_prefixes?.join("\n")} />
      </Field>
    </>
  );
}

export function readAccessPolicy(values: FormValues): AccessPolicy {
  return { methods: values.list("methods"), path_prefixes: values.lines("path_prefixes") };
}
