// Lists what is wrong with the translations. Paths, such as components/keys, narrow the missing ones.
import { findProblems, readCatalog, translatedLocales } from "./check";
import { findMessages } from "./find-messages";

const paths = process.argv.slice(2);
const uses = findMessages();

for (const locale of translatedLocales) {
  for (const { kind, english, file, detail = "" } of findProblems(uses, readCatalog(locale))) {
    if (kind === "missing" && paths.length > 0 && !paths.some((path) => file.startsWith(path))) continue;
    console.log(`${locale} ${kind} ${file} ${JSON.stringify(english)} ${detail}`.trim());
    process.exitCode = 1;
  }
}
