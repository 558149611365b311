/** English text that waits for a reader. It is no string, so the compiler refuses to show it without `t`. */
export interface Message {
  readonly english: string;
}

/** Marks text where there is no `t`, as in a module's table. */
export const msg = (english: string): Message => ({ english });

/** "Open|state" and "Open" are translated apart, and both read "Open" in English. */
export const withoutMeaning = (english: string) => english.replace(/\|[a-z ]+$/, "");
