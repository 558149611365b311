/** `Text/Plain; charset=utf-8` is `text/plain`. */
export function essenceOf(mediaType: string): string {
  return mediaType.replace(/;.*/s, "").trim().toLowerCase();
}

export function isJsonType(mediaType: string): boolean {
  return /[/+]json$/.test(essenceOf(mediaType));
}

const textType =
  /^text\/|[/+](json|xml|yaml)$|^application\/(x-)?(ndjson|jsonl|jsonlines|json-seq|yaml|toml|javascript|graphql|sql|sdp|jwt|csv|www-form-urlencoded)$/;

export function isTextType(mediaType: string): boolean {
  return textType.test(essenceOf(mediaType));
}

/** Whether `range`, which may be `image/*` or the like, takes in `mediaType`. */
export function covers(range: string, mediaType: string): boolean {
  const [wanted, given] = [essenceOf(range), essenceOf(mediaType)];
  return wanted === given || wanted === "*/*" || (wanted.endsWith("/*") && given.startsWith(wanted.slice(0, -1)));
}

/** Whether the text is a media type or range that a header can carry. */
export function isMediaType(text: string): boolean {
  return /^[\w!#$&*^.+-]+\/[\w!#$&*^.+-]+ *(;[\x20-\x7e]*)?$/.test(text);
}
