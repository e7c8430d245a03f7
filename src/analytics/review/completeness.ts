import { getConfidentVerdict, type TestCaseVerdict } from '../outcome.ts';
import { countVerdictsBy } from '../pass-rate.ts';
import type { Path } from '../path.ts';
import { selectConfirmed } from './multiple-testing.ts';
import { testPairedDecrease, type OfScenario, type PairedJourney, type VerdictGetter } from './pairing.ts';
import { areManyMissing } from './rules/gaps.ts';

/**
 * Applies the rule of `VERDICTS_MISSING` to the caller's `getters`. Returns the paths that meet it, with `undefined`
 * for the whole journey.
 */
export function findPathsMissingVerdicts<T extends OfScenario & TestCaseVerdict>(
  journey: PairedJourney<T>,
  getters: readonly VerdictGetter<T>[],
): Set<Path | undefined> {
  const checks = [...journey.paths, journey].flatMap((scope) =>
    getters.map((getVerdict) => {
      const hasVerdict = (testCase: T) => getVerdict(testCase) !== null;
      const isEvaluated = (testCase: T) => hasVerdict(testCase) || getConfidentVerdict(testCase) !== null;
      return {
        path: scope.path,
        test: { ...testPairedDecrease(scope, hasVerdict), family: 'TWO_RELEASES' as const },
        isCertain: [scope.baseline, scope.candidate].some((side) =>
          areManyMissing(countVerdictsBy(side, isEvaluated)),
        ),
      };
    }),
  );
  return new Set(selectConfirmed(checks).map(({ path }) => path));
}
