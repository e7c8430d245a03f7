import { floorToHour } from './window.ts';

/**
 * The clock hour from which the sum of `evidence` to the end is largest: the CUSUM estimate of a change point.
 * Each item is positive if it looks like the time after the change, and negative if like the time before.
 */
export function findOnsetMs(
  evidence: Iterable<readonly [timeMs: number, weight: number]>,
): number | undefined {
  const weightsByHour = new Map<number, number>();
  for (const [timeMs, weight] of evidence) {
    const hourMs = floorToHour(timeMs);
    weightsByHour.set(hourMs, (weightsByHour.get(hourMs) ?? 0) + weight);
  }
  let onsetMs: number | undefined;
  let [sum, maxSum] = [0, -Infinity];
  for (const [hourMs, weight] of [...weightsByHour].sort(([a], [b]) => b - a)) {
    sum += weight;
    if (sum > maxSum) [onsetMs, maxSum] = [hourMs, sum];
  }
  return onsetMs;
}
