import type { Provider } from "./define-provider";
import { listed } from "./generated/list";

/** Every file in `services/`, by its provider's name. */
export const providers: ReadonlyMap<string, Provider> = new Map(listed.map((provider) => [provider.name, provider]));
