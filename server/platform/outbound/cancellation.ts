/** The part of an `AbortSignal` that a call needs. A `reason` that is a `ToolgateError` becomes the call's failure. */
export interface CancelSignal {
  readonly aborted: boolean;
  readonly reason?: unknown;
  addEventListener(type: "abort", listener: () => void): void;
  removeEventListener(type: "abort", listener: () => void): void;
}

/** A signal and its controller in one. Each call has one, and an `AbortController` costs too much for that. */
export class Cancellation implements CancelSignal {
  aborted = false;
  reason: unknown;
  private readonly listeners: (() => void)[] = [];

  abort(reason?: unknown): void {
    if (this.aborted) return;
    this.aborted = true;
    this.reason = reason;
    for (const listener of this.listeners.splice(0)) listener();
  }

  addEventListener(_type: "abort", listener: () => void): void {
    this.listeners.push(listener);
  }

  removeEventListener(_type: "abort", listener: () => void): void {
    // Nearly always the only one, and `splice` would make a list of it.
    if (this.listeners.at(-1) === listener) return void this.listeners.pop();
    const index = this.listeners.lastIndexOf(listener);
    if (index !== -1) this.listeners.splice(index, 1);
  }
}
