/** The filters that Patronus's search lacks. They are never sent, and are tested on each row that it returns. */

export interface ContentFilter {
  /** Equals the result's model, in any letter case. */
  readonly model?: string;
  /** Occurs in the result's input, output or explanation, in any letter case. */
  readonly textContains?: string;
}

/** Upper case, because it also equates `ß` with `ss` and both forms of the Greek sigma. */
const foldCase = (text: string) => text.normalize().toUpperCase();

/** Returns a predicate for `filter`. A text that failed to decode may be a match, so it counts as one. */
export function createContentMatcher(
  filter: ContentFilter,
): (model: unknown, texts: readonly unknown[]) => boolean {
  const expectedModel = filter.model && foldCase(filter.model.trim());
  const substring = filter.textContains && foldCase(filter.textContains.trim());
  return (model, texts) =>
    (!expectedModel || (typeof model === 'string' && foldCase(model.trim()) === expectedModel)) &&
    (!substring ||
      texts.some((text) =>
        typeof text === 'string' ? foldCase(text).includes(substring) : text instanceof Error,
      ));
}
