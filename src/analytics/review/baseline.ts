/** Selects the baseline: the newest release from before every unresolved problem that is itself representative. */
import { countDecided, type VerdictCounts } from '../pass-rate.ts';
import type { Path } from '../path.ts';
import { testDecrease } from './exact-test.ts';
import { getSubjectKey, type Subject } from './finding.ts';
import { hasCollapsed, isMostlyFailing } from './rules/baseline-decreases.ts';
import { hasShrunk } from './rules/gaps.ts';
import { countAt } from './series.ts';
import { selectPath, type MeasureSeries, type Timeline } from './timeline.ts';

/** The decrease of the ratio of test cases with a verdict, and its p-value, at which a release lacks verdicts. */
const MIN_COVERAGE_DECREASE = 0.1;
const COVERAGE_P_VALUE = 0.001;

/** A problem that only a comparison with the baseline reports, so that replacing the baseline would clear it. */
interface Check {
  readonly subject: Subject;
  /** Whether it is about absent test cases or verdicts, and not about failures. */
  readonly isGap: boolean;
  readonly isWorse: (age: number, referenceAge: number) => boolean;
}

const NO_VERDICTS: VerdictCounts = { passed: 0, failed: 0 };

const listRange = (start: number, end: number) =>
  Array.from({ length: end - start }, (_, index) => start + index);

function createChecks({ releases, strata, paths, measures }: Timeline): Check[] {
  const ages = listRange(0, releases.length);
  const countTestCases = (path?: Path) => {
    const selected = strata.filter((stratum) => !path || stratum.path === path);
    return ages.map((age) => selected.reduce((count, { lists }) => count + (lists[age]?.length ?? 0), 0));
  };
  const scopes = [undefined, ...paths].map((path) => ({ path, sizes: countTestCases(path) }));
  const countVerdicts = ({ series }: MeasureSeries, path?: Path) => {
    const selected = selectPath(series, path);
    const counts = ages.map((age) => countAt(selected, [age]));
    return (age: number) => counts[age] ?? NO_VERDICTS;
  };

  const sizeChecks = scopes.map(({ path, sizes }): Check => ({
    subject: { kind: 'TEST_CASES_MISSING', path },
    isGap: true,
    isWorse: (age, referenceAge) => hasShrunk(sizes[age] ?? 0, sizes[referenceAge] ?? 0),
  }));
  const coverageChecks = measures
    .filter(({ vendor, metric }) => metric ?? vendor === 'CONFIDENT')
    .map((measure): Check => {
      const getCounts = countVerdicts(measure);
      const getCoverage = (age: number) => {
        const [passed, size] = [countDecided(getCounts(age)), releases[age]?.length ?? 0];
        return { passed, failed: size - passed, ratio: passed / size };
      };
      const { metric } = measure;
      return {
        subject: {
          kind: metric && getCoverage(0).passed === 0 ? 'METRIC_MISSING' : 'VERDICTS_MISSING',
          metric,
        },
        isGap: true,
        isWorse(age, referenceAge) {
          const [candidate, baseline] = [getCoverage(age), getCoverage(referenceAge)];
          if (candidate.passed === 0) return baseline.passed > 0;
          if (baseline.ratio - candidate.ratio < MIN_COVERAGE_DECREASE) return false;
          return testDecrease([{ baseline, candidate }]).pValue <= COVERAGE_P_VALUE;
        },
      };
    });
  const failureChecks = measures.flatMap((measure) =>
    scopes.flatMap(({ path, sizes }): Check[] => {
      const { kind, vendor, metric } = measure;
      const getCounts = countVerdicts(measure, path);
      const canBeNew = path
        ? (vendor === 'CONFIDENT') === !metric && vendor !== undefined
        : metric !== undefined;
      const isAbsent = (age: number) =>
        path && metric ? sizes[age] === 0 : countDecided(getCounts(age)) === 0;
      return [
        {
          subject: { kind, vendor, metric, path },
          isGap: false,
          isWorse: (age, referenceAge) =>
            hasCollapsed(
              { baseline: getCounts(referenceAge), candidate: getCounts(age) },
              { kind, vendor, path },
            ),
        },
        {
          subject: { kind: 'NEW_AND_FAILING', vendor, metric, path },
          isGap: false,
          isWorse: (age, referenceAge) =>
            canBeNew && isMostlyFailing(getCounts(age)) && ages.slice(referenceAge).every(isAbsent),
        },
      ];
    }),
  );
  return [...sizeChecks, ...coverageChecks, ...failureChecks];
}

export interface BaselineOptions {
  /** The baseline must be at least this old, because a decrease began in the release after it. */
  readonly minAge: number;
  /** The releases of regressions that have ended. */
  readonly excludedAges: ReadonlySet<number>;
  /** A branch is compared with the mainline as it is now, including its unresolved problems. */
  readonly isBranch: boolean;
  /** With no mainline, a path or metric that only one release has is assumed to come from a branch. */
  readonly hasMainline: boolean;
}

/** Returns the baseline's age, and by subject key the age at which each unresolved problem began. */
export function selectBaseline(
  timeline: Timeline,
  { minAge, excludedAges, isBranch, hasMainline }: BaselineOptions,
) {
  const { length } = timeline.releases;
  const ages = listRange(1, (timeline.acceptedAge ?? length - 1) + 1);
  const checks = createChecks(timeline);
  /** Whether most releases before `age` lack what it has. */
  const isNovel = ({ isWorse }: Check, age: number) =>
    2 * listRange(age + 1, length).filter((older) => isWorse(older, age)).length > length - age - 1;

  const sinceAges = new Map<string, number>();
  for (const check of isBranch ? [] : checks) {
    const lastGoodAge = ages.find((age) => check.isWorse(0, age));
    if (!lastGoodAge || !listRange(1, lastGoodAge).every((age) => check.isWorse(age, lastGoodAge))) continue;
    // Only what was a regular part of the suite stays missing.
    const isRegular =
      lastGoodAge + 1 < length &&
      !check.isWorse(lastGoodAge + 1, lastGoodAge) &&
      !isNovel(check, lastGoodAge);
    if (!check.isGap || isRegular) sinceAges.set(getSubjectKey(check.subject), lastGoodAge - 1);
  }

  const gapChecks = checks.filter(({ isGap }) => isGap);
  const isUnusuallyLarge = (age: number) =>
    (hasMainline ? gapChecks.slice(0, 1) : gapChecks).some(
      (check) =>
        [0, age - 1, age + 1].every((other) => other < length && check.isWorse(other, age)) &&
        isNovel(check, age),
    );
  /** Whether the release lacks something that both the candidate and an older release have. */
  const isIncomplete = (age: number) =>
    gapChecks.some(
      ({ isWorse }) => isWorse(age, 0) && listRange(age + 1, length).some((older) => isWorse(age, older)),
    );

  const newestAge = Math.min(Math.max(minAge, ...sinceAges.values().map((age) => age + 1)), ages.length);
  const isUsable = (age: number) =>
    age === timeline.acceptedAge || !(excludedAges.has(age) || isUnusuallyLarge(age) || isIncomplete(age));
  return { baselineAge: ages.slice(newestAge - 1).find(isUsable) ?? newestAge, sinceAges };
}
