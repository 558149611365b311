import { useMutation } from "@tanstack/react-query";
import { fromEvent, type FileWithPath } from "file-selector";
import { failureOf } from "@/components/api/failure";
import { fileUrl, sendFile } from "@/components/api/files";
import type { ImportAnswer } from "@/server/core/skills/transfer/import-skill";
import { toUploads, type Upload } from "./uploads";

const MAX_UPLOAD_MEGABYTES = 110;

export type ImportOutcome = { name: string } & ({ answer: ImportAnswer } | { failure: string });

async function send(upload: Upload): Promise<ImportOutcome> {
  const { name } = upload;
  // The server refuses it too, but only after the page has read all of it.
  if (upload.size > MAX_UPLOAD_MEGABYTES * 1024 * 1024)
    return { name, failure: `It is over the limit of ${MAX_UPLOAD_MEGABYTES} MB. Choose only the skill's own folder.` };
  try {
    return { name, answer: await sendFile<ImportAnswer>("POST", fileUrl("/skills/import"), await upload.body()) };
  } catch (error) {
    const isUnreadable = error instanceof DOMException;
    return { name, failure: isUnreadable ? `The browser can't read it: ${error.message}` : failureOf(error).message };
  }
}

/** `start` takes a drop, or a file input's change. */
export function useImport() {
  const { mutate, data, error, isPending, reset } = useMutation({
    async mutationFn(reading: Promise<unknown[]>) {
      const outcomes: ImportOutcome[] = [];
      for (const upload of toUploads((await reading) as FileWithPath[])) outcomes.push(await send(upload));
      return outcomes;
    },
  });
  // A drop's files can only be asked for while its event lasts.
  const start = (event: object) => mutate(fromEvent(event));
  return { start, outcomes: data, error, isPending, reset };
}

export type Importer = ReturnType<typeof useImport>;
