import { useEffect, useEffectEvent, useState } from "react";

/** Takes files dropped anywhere on the page, and says whether some are being held over it. */
export function usePageDrop(onDrop: (event: DragEvent) => void): boolean {
  // Every element that the pointer crosses reports its own entering and leaving.
  const [depth, setDepth] = useState(0);
  const handle = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "dragenter") setDepth((before) => before + 1);
    if (event.type === "dragleave") setDepth((before) => Math.max(0, before - 1));
    if (event.type !== "drop") return;
    setDepth(0);
    onDrop(event);
  });
  useEffect(() => {
    const unmounted = new AbortController();
    for (const type of ["dragenter", "dragover", "dragleave", "drop"] as const)
      addEventListener(type, (event) => handle(event), { signal: unmounted.signal });
    return () => unmounted.abort();
  }, []);
  return depth > 0;
}
