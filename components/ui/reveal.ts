/** A `ref` for an answer that may appear off screen, far from where its form was submitted. */
export function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
