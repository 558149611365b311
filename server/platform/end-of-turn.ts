let ending: Promise<void> | undefined;

/**
 * Resolves once the event loop has read every socket that is ready. The calls that wait for it then take each step one
 * after another, while its code is still in the processor's caches, and not each between two system calls.
 */
export function endOfTurn(): Promise<void> {
  return (ending ??= new Promise((resolve) => {
    setImmediate(() => {
      ending = undefined;
      resolve();
    });
  }));
}
