import { quantileSorted } from 'simple-statistics';

export type Distribution = Record<'count' | 'min' | 'p10' | 'p50' | 'p90' | 'p95' | 'max', number>;

/** Percentiles are interpolated linearly, as by R's type 7 and NumPy's default. Null for no values. */
export function computeDistribution(values: ArrayLike<number>): Distribution | null {
  if (values.length === 0) return null;
  // `quantileSorted` only indexes its argument, and a typed array sorts many times faster.
  const sorted = Float64Array.from(values).sort() as unknown as number[];
  const getQuantile = (probability: number) => quantileSorted(sorted, probability);
  return {
    count: sorted.length,
    min: getQuantile(0),
    p10: getQuantile(0.1),
    p50: getQuantile(0.5),
    p90: getQuantile(0.9),
    p95: getQuantile(0.95),
    max: getQuantile(1),
  };
}
