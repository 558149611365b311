import { existsSync } from "node:fs";
import { extname } from "node:path";
import { isJsonObject, stringifyJson, type JsonObject } from "@/server/platform/json";
import { Failure } from "../failure";
import { note } from "../output/print";
import { saveFile } from "../output/save-file";
import { resultText, type Answer } from "./answer";

/** Nothing, for a link. */
function bytesOf(attachment: JsonObject): Buffer | undefined {
  const { blob = attachment.data, text } = isJsonObject(attachment.resource) ? attachment.resource : {};
  if (typeof blob === "string") return Buffer.from(blob, "base64");
  return typeof text === "string" ? Buffer.from(text) : undefined;
}

/** Only the path that was asked for may be replaced, so further files get free names beside it. */
function freePathBeside(path: string): string {
  const extension = extname(path);
  for (let number = 2; ; number++) {
    const candidate = `${path.slice(0, path.length - extension.length)}-${number}${extension}`;
    if (!existsSync(candidate)) return candidate;
  }
}

export async function saveAnswer(answer: Answer, path: string): Promise<void> {
  const { attachments = [], result } = answer;
  const files = attachments.flatMap((attachment) => bytesOf(attachment) ?? []);
  if (path === "-" && files.length > 1)
    throw new Failure(
      "FAILED",
      `The tool ran, and answered ${files.length} files. To save them, give --output a path.`,
    );
  for (const [at, bytes] of (files.length > 0 ? files : [Buffer.from(resultText(answer))]).entries()) {
    const target = at === 0 ? path : freePathBeside(path);
    await saveFile(target, [bytes]);
    if (target !== "-") note(`Saved ${target} (${bytes.length} bytes).`);
  }
  if (files.length > 0 && result) note(`result: ${resultText(answer)}`);
  for (const link of attachments.filter((one) => !bytesOf(one))) note(`Attached: ${stringifyJson(link)}`);
}
