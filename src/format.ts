/** Formats a ratio as a whole percentage. Never rounds to 0% or 100%, which would hide the only pass or failure. */
export function formatPercent(ratio: number): string {
  const percent = Math.round(ratio * 100);
  if (percent === 0 && ratio > 0) return '<1%';
  return percent === 100 && ratio < 1 ? '>99%' : `${percent}%`;
}

/** "1 row", "1,200 rows". */
export const pluralize = (count: number, noun: string) =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
