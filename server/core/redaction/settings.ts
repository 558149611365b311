import { z } from "zod";
import { eachItem, stepsOf } from "@/server/platform/result-path";
import { pathField } from "@/server/platform/result-path-field";
import { serviceNameField } from "../operations/fields";

const maxExemptPaths = 50;

/** As an exempt path: all that the tool answers. */
export const wholeAnswer = "*";

/** What an admin can say of the secrets in one tool's results. */
export const redactionSettingFields = {
  redaction_exempt_paths: z
    .array(pathField.min(1))
    .min(1)
    .max(maxExemptPaths)
    .describe(`Paths of its result that callers get unmasked, such as files[].url, or ${wholeAnswer} for all.`),
  capture_credential: z
    .strictObject({
      path: pathField
        .min(1)
        .refine((path) => !stepsOf(path).includes(eachItem), "must lead to one value: write [0] in place of []"),
      service: serviceNameField.min(1).describe("Only an owner can name another than the tool's own."),
      origin: z.string().max(300).optional().describe("Filled in: where that service was when this was set."),
    })
    .describe("The new credential at this path of its result becomes the caller's own connection to that service."),
};
