import type { OptionSource } from "@/components/pickers/option-sources";

/** The past can be asked about something that is gone, so a name that nothing has is offered as it was typed. */
export function orAsTyped(source: OptionSource, detail: string): OptionSource {
  return {
    ...source,
    filter: { orAsTyped: true },
    async find(query) {
      const found = await source.find(query);
      return query && found.total === 0 ? { options: [{ id: query, name: query, detail }], total: 1 } : found;
    },
  };
}
