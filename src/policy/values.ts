// Parsers for the values that the policy file and the gate's options have in common.

const RATE = /^(?<digits>\d*[.,]?\d+)\s*(?<unit>%|percent|pp|pts?|points?)?$/i;

export const RATE_FORMAT = 'from 0 to 1, or a percentage such as 95%';
export const MARGIN_FORMAT = 'under 100 points, such as 0.1 or 1%';

/** Parses `0.95`, `95%` and `95` to the same ratio. Returns undefined unless it is from 0 to 1. */
export function parseRate(text: string): number | undefined {
  const { digits, unit } = RATE.exec(text.trim())?.groups ?? {};
  const number = Number(digits?.replace(',', '.'));
  // Shifting the exponent is exact where division is not: 99.9 / 100 is greater than 999 / 1000.
  const rate = unit || number > 1 ? Number(`${number}e-2`) : number;
  return rate <= 1 ? rate : undefined;
}

/** Rejects `1`, which may mean one point but would parse as 100 points and pass every release. */
export function parseMargin(text: string): number | undefined {
  const margin = parseRate(text);
  return margin === 1 ? undefined : margin;
}

/** Converts `metric-missing` or `Metric missing` to `METRIC_MISSING`. */
export const toEnumValue = (text: string) =>
  text
    .trim()
    .toUpperCase()
    .replace(/[\s-]+/g, '_');

/** Converts `METRIC_MISSING` to `metric-missing`. */
export const toKebabCase = (enumValue: string) => enumValue.toLowerCase().replaceAll('_', '-');

/** In a minimum, `confident` alone names Confident's verdicts, which the review expresses as no metric. */
export const toMinimumMetric = (name: string) => (/^confident$/i.test(name) ? undefined : name);
