import { Card } from "@/components/charts/card";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";

const lists = [
  {
    title: msg("What counts"),
    items: [
      msg("A service's tool that ran, even if the service answered with an error"),
      msg("Each entry of a batch"),
      msg("A skill tool, a skill's upload or download, or a page of analytics that a key asked for, if it succeeded"),
    ],
  },
  {
    title: msg("What doesn't"),
    items: [
      msg("Searching the catalog, checking connections and managing the organization"),
      msg("A call that was refused, never reached its service, or failed inside Toolgate"),
      msg("A repeat that gets its first answer back, and skills and logs in this dashboard"),
    ],
  },
];

export function WhatCounts() {
  const t = useT();
  return (
    <div className="grid gap-4 lg:grid-cols-2">
      {lists.map(({ title, items }) => (
        <Card key={title.english} title={t(title)}>
          <ul className="flex list-disc flex-col gap-1 pl-4 text-muted">
            {items.map((item) => (
              <li key={item.english}>{t(item)}</li>
            ))}
          </ul>
        </Card>
      ))}
    </div>
  );
}
