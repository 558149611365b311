"use client";

import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { ChooseFileButton } from "@/components/ui/choose-file-button";
import { Field } from "@/components/ui/field";
import { Textarea } from "@/components/ui/input";

export interface GivenFile {
  text: string;
  name?: string;
  problem?: string;
}

const maxFileMegabytes = 100;
/** A browser takes seconds to lay out more. */
const maxShownCharacters = 300_000;

async function read(t: Translate, chosen: File): Promise<GivenFile> {
  const { name, size } = chosen;
  if (size > maxFileMegabytes * 2 ** 20)
    return {
      text: "",
      problem: t("`{name}` is over the limit of {megabytes} MB.", { name, megabytes: maxFileMegabytes }),
    };
  try {
    return { name, text: new TextDecoder("utf-8", { fatal: true }).decode(await chosen.arrayBuffer()) };
  } catch {
    return { text: "", problem: t("`{name}` can't be read as text. Save it as UTF-8.", { name }) };
  }
}

export function FileBox({ file, onChange }: { file: GivenFile; onChange: (file: GivenFile) => void }) {
  const t = useT();
  const isTooLong = file.text.length > maxShownCharacters;
  const take = (chosen: File | undefined) => chosen && read(t, chosen).then(onChange);

  return (
    <div className="relative mt-1">
      <Field
        label={t("File to apply")}
        hint={t("Paste it or drop it here. Nothing changes until you have seen the plan.")}
        error={file.problem}
      >
        <Textarea
          rows={isTooLong ? 2 : 14}
          wrap="off"
          value={isTooLong ? "" : file.text}
          placeholder={
            isTooLong
              ? t("{name} is loaded. At {size} it is too long to show.", {
                  name: file.name ?? t("The pasted text"),
                  size: t.bytes(new Blob([file.text]).size),
                })
              : "groups:\n  - name: Support\n    deny_services:\n      - stripe"
          }
          onChange={({ target }) => onChange({ text: target.value })}
          onDrop={(event) => {
            if (event.dataTransfer.files.length === 0) return;
            event.preventDefault();
            void take(event.dataTransfer.files[0]);
          }}
        />
      </Field>
      <ChooseFileButton onChoose={([chosen]) => void take(chosen)} />
    </div>
  );
}
