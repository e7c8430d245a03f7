import { formatPercent, pluralize } from '../../format.ts';
import { toPlainLine } from '../printing.ts';

/** Plain text, which each report format escapes in its own way. */
export interface ListItem {
  text: string;
  children?: ListItem[];
}

export interface TitledList {
  title: string;
  items: ListItem[];
}

export interface PassRate {
  passed: number;
  failed: number;
  rate: number | null;
}

export const NO_VALUE = '–';

/** Converts `text` to one plain line of at most `maxLength` code points. */
export function truncate(text: string, maxLength: number): string {
  const characters = Array.from(toPlainLine(text));
  return characters.length > maxLength
    ? `${characters.slice(0, maxLength - 1).join('')}…`
    : characters.join('');
}

/** Such as "18/20 (90%)". */
export const formatPassRate = (passRate: PassRate | null) =>
  typeof passRate?.rate === 'number'
    ? `${passRate.passed}/${passRate.passed + passRate.failed} (${formatPercent(passRate.rate)})`
    : NO_VALUE;

/** Returns the first `maxCount` of `items`, and then one that counts the rest of `totalCount`. */
export function limitItems(
  items: ListItem[],
  maxCount: number,
  noun: string,
  totalCount = items.length,
): ListItem[] {
  const shownItems = items.slice(0, maxCount);
  const omittedCount = totalCount - shownItems.length;
  return omittedCount > 0
    ? [...shownItems, { text: `And ${pluralize(omittedCount, `more ${noun}`)}.` }]
    : shownItems;
}
