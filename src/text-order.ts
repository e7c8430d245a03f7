/** Orders by code unit, so that every replica agrees whatever its locale. Null comes last. */
export function compareText(a: string | null, b: string | null): number {
  if (a === b) return 0;
  if (a === null) return 1;
  if (b === null) return -1;
  return a < b ? -1 : 1;
}

const NATURAL_COLLATOR = new Intl.Collator('en', { numeric: true });

/** Orders names for display, so that "Scenario 2" precedes "Scenario 10". */
export const compareNaturally = (a: string, b: string) => NATURAL_COLLATOR.compare(a, b) || compareText(a, b);
