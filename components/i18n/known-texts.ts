import type { Message } from "./message";
import type { Translate } from "./translate";

/** For fixed texts that the server's code holds in English. One that is not among `known` is shown as it is. */
export const knownTexts = (known: Message[]) => (t: Translate, text: string) => {
  const message = known.find(({ english }) => english === text);
  return message ? t(message) : text;
};
