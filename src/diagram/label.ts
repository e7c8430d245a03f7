const MAX_CHARACTERS = 80;
const SUFFIX_LENGTH = 24;
/** One character can carry any number of combining marks. */
const MAX_CODE_UNITS = 1_000;

/** Spaces of any kind, and all that XML forbids: controls, lone surrogates and noncharacters. */
const BLANKS = /[\s\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]+/gu;

const graphemeSegmenter = new Intl.Segmenter();

export const toSingleLine = (text: string) => text.replace(BLANKS, ' ').trim();

const truncateMiddle = (text: string) =>
  text.length > MAX_CODE_UNITS ? text.slice(0, MAX_CODE_UNITS / 2) + text.slice(-MAX_CODE_UNITS / 2) : text;

/** Returns `name` as one line of at most `MAX_CHARACTERS` graphemes, or `id` if `name` is blank. */
export function toLabel(name: string | null | undefined, id: string): string {
  const text =
    [name ?? '', id].map((candidate) => toSingleLine(truncateMiddle(candidate))).find(Boolean) ?? '?';
  if (text.length <= MAX_CHARACTERS) return text;
  const characters = Array.from(graphemeSegmenter.segment(text), ({ segment }) => segment);
  if (characters.length <= MAX_CHARACTERS) return text;
  // Long names often differ only at the end.
  return [
    ...characters.slice(0, MAX_CHARACTERS - SUFFIX_LENGTH - 1),
    '…',
    ...characters.slice(-SUFFIX_LENGTH),
  ].join('');
}
