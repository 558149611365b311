/** A sentence from the server, which puts names between backticks. */
export function Prose({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} className="text-xs">
        {part}
      </code>
    ),
  );
}
