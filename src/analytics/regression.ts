import { countDecided, computePassRate, type PassRate } from './pass-rate.ts';
import { comparePaths, type Path } from './path.ts';
import { computeRateDifference, computeStratifiedDifference, type Sides } from './rate-difference.ts';
import { roundPValue } from './review/exact-test.ts';
import { computeCmhPValue, computeFisherPValue, adjustByHolm } from './significance.ts';

export type ChangeVerdict = 'REGRESSED' | 'IMPROVED' | 'INCONCLUSIVE' | 'INCOMPLETE' | 'NO_DATA';

export interface PathTallies extends Sides {
  path: Path;
}

/** Candidate minus baseline. The statistics are null when the verdict is `NO_DATA`. */
interface Change {
  verdict: ChangeVerdict;
  difference: number | null;
  lower: number | null;
  upper: number | null;
  pValue: number | null;
}

export interface PathComparison extends Change {
  path: Path;
  baseline: PassRate;
  candidate: PassRate;
  adjustedPValue: number | null;
}

export interface Comparison extends Change {
  /** Every input path, in path order. */
  paths: PathComparison[];
}

const SIGNIFICANCE_LEVEL = 0.05;
const NO_DATA: Change = { verdict: 'NO_DATA', difference: null, lower: null, upper: null, pValue: null };

/** Compares each path with itself, so moving test cases to a harder path is no regression. */
export function compareSides(counts: readonly PathTallies[]): Comparison {
  // Sorting also fixes the order of every floating-point sum below.
  const sorted = counts.toSorted((a, b) => comparePaths(a.path, b.path));
  const shared = sorted.filter(
    ({ baseline, candidate }) => countDecided(baseline) > 0 && countDecided(candidate) > 0,
  );
  const tests = testPaths(shared);
  const paths = sorted.map((sides) => comparePath(sides, tests.get(sides)));
  if (shared.length === 0) return { ...NO_DATA, paths };

  const overall = computeStratifiedDifference(shared);
  const pValue = computeCmhPValue(shared);
  // Improvements on other paths must not hide one that regressed.
  const pathRegressed = paths.some(({ verdict }) => verdict === 'REGRESSED');
  const verdict = pathRegressed ? 'REGRESSED' : decideVerdict(overall.difference, pValue);
  return { verdict, ...overall, pValue, paths };
}

/** The missing test cases may be those that fail, so only a regression remains a valid verdict. */
export const markIncomplete = <T extends Change>(change: T): T =>
  change.verdict === 'REGRESSED' ? change : { ...change, verdict: 'INCOMPLETE' };

interface PathTest {
  pValue: number;
  adjustedPValue: number;
}

function testPaths(shared: readonly Sides[]): Map<Sides, PathTest> {
  const pValues = shared.map(computeFisherPValue);
  const adjusted = adjustByHolm(pValues);
  return new Map(
    shared.map((sides, i) => [
      sides,
      { pValue: roundPValue(pValues[i] ?? 1), adjustedPValue: roundPValue(adjusted[i] ?? 1) },
    ]),
  );
}

function comparePath(sides: PathTallies, test: PathTest | undefined): PathComparison {
  const rates = {
    path: sides.path,
    baseline: computePassRate(sides.baseline),
    candidate: computePassRate(sides.candidate),
  };
  if (!test) return { ...rates, ...NO_DATA, adjustedPValue: null };
  const change = computeRateDifference(sides);
  return { ...rates, ...change, ...test, verdict: decideVerdict(change.difference, test.adjustedPValue) };
}

function decideVerdict(difference: number, pValue: number): ChangeVerdict {
  if (pValue >= SIGNIFICANCE_LEVEL) return 'INCONCLUSIVE';
  return difference < 0 ? 'REGRESSED' : 'IMPROVED';
}
