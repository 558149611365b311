import { useMutation } from "@tanstack/react-query";
import { fromEvent, type FileWithPath } from "file-selector";
import { failureOf } from "@/components/api/failure";
import { fileUrl, sendFile } from "@/components/api/files";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import type { ImportAnswer } from "@/server/core/skills/transfer/import-skill";
import { toUploads, type Upload } from "./uploads";

const MAX_UPLOAD_MEGABYTES = 110;

/** `validSkills` is how many of a refused zip's skills could be imported without the others. */
export type ImportOutcome = { upload: Upload } & ({ answer: ImportAnswer } | { failure: string; validSkills?: number });

type Query = Parameters<typeof fileUrl>[1];

async function send(t: Translate, upload: Upload, query: Query): Promise<ImportOutcome> {
  // The server refuses it too, but only after the page has read all of it.
  if (upload.size > MAX_UPLOAD_MEGABYTES * 1024 * 1024)
    return {
      upload,
      failure: t("It is over the limit of {megabytes} MB. Choose only the skill's own folder.", {
        megabytes: MAX_UPLOAD_MEGABYTES,
      }),
    };
  try {
    const url = fileUrl("/skills/import", query);
    return { upload, answer: await sendFile<ImportAnswer>("POST", url, await upload.body()) };
  } catch (error) {
    if (error instanceof DOMException)
      return { upload, failure: t("The browser can't read it: {message}", { message: error.message }) };
    const { message, details } = failureOf(error);
    return { upload, failure: message, validSkills: details.valid_skills as number | undefined };
  }
}

/** For an import over a skill. */
interface Target {
  query?: Query;
  scope?: { id: string };
  beforeRefresh?: () => void;
}

/** `start` takes a drop, or a file input's change. */
export function useImport({ query, scope, beforeRefresh }: Target = {}) {
  const t = useT();
  const { mutate, data, error, isPending, reset } = useMutation({
    mutationFn: (work: () => Promise<ImportOutcome[]>) => work(),
    scope,
    meta: { beforeRefresh },
  });
  function start(event: object) {
    // A drop's files can only be asked for while its event lasts.
    const reading = fromEvent(event) as Promise<FileWithPath[]>;
    mutate(async () => {
      const outcomes: ImportOutcome[] = [];
      for (const upload of toUploads(t, await reading)) outcomes.push(await send(t, upload, query));
      return outcomes;
    });
  }
  const skipInvalid = (upload: Upload) =>
    mutate(async () => {
      const outcome = await send(t, upload, { skip_invalid: true });
      return (data ?? []).map((earlier) => (earlier.upload === upload ? outcome : earlier));
    });
  return { start, skipInvalid, outcomes: data, error, isPending, reset };
}

export type Importer = ReturnType<typeof useImport>;
