export function ActionLabel({ summary, action, note }: { summary: string; action: string; note?: string }) {
  return (
    <span className="block min-w-0 py-1.5 wrap-anywhere whitespace-normal">
      {summary}
      <span className="block text-xs font-normal text-muted">
        <code>{action}</code>
        {note && ` · ${note}`}
      </span>
    </span>
  );
}
