"use client";

import { AuthCard } from "@/components/auth/auth-card";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { Input } from "@/components/ui/input";

export function DeviceCodeForm({ typed, error }: { typed?: string; error?: string }) {
  const t = useT();
  return (
    <AuthCard title={t("Connect a device")} description={t("Enter the code that your terminal or device shows.")}>
      <form action="/device" className="flex flex-col gap-4">
        <Field
          label={t("Code")}
          hint={t("Never enter a code that someone sent you. It would let them act as you.")}
          error={error}
        >
          <Input
            name="user_code"
            defaultValue={typed}
            placeholder="XXXX-XXXX"
            autoCapitalize="characters"
            required
            autoFocus
            className="text-center font-mono tracking-widest uppercase"
          />
        </Field>
        <Button type="submit" variant="primary">
          {t("Continue")}
        </Button>
      </form>
    </AuthCard>
  );
}
