import { Card } from "@/components/charts/card";

const lists = {
  "What counts": [
    "A service's tool that ran, even if the service answered with an error",
    "Each entry of a batch",
    "A skill tool, a skill's upload or download, or a page of analytics that a key asked for, if it succeeded",
  ],
  "What doesn't": [
    "Searching the catalog, checking connections and managing the organization",
    "A call that was refused, never reached its service, or failed inside Toolgate",
    "A repeat that gets its first answer back, and skills and logs in this dashboard",
  ],
};

export function WhatCounts() {
  return (
    <div className="grid gap-4 lg:grid-cols-2">
      {Object.entries(lists).map(([title, items]) => (
        <Card key={title} title={title}>
          <ul className="flex list-disc flex-col gap-1 pl-4 text-muted">
            {items.map((item) => (
              <li key={item}>{item}</li>
            ))}
          </ul>
        </Card>
      ))}
    </div>
  );
}
