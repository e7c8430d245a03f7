import type { TestCasePaths } from '../analytics/conformance.ts';
import { getConfidentVerdict, type TestCaseVerdict } from '../analytics/outcome.ts';
import { addVerdict, type VerdictCounts } from '../analytics/pass-rate.ts';
import { formatCount } from './captions.ts';

/** One vendor's verdicts at each state, and a note that says what they count. */
export interface Shading {
  readonly verdictsByState: ReadonlyMap<string, VerdictCounts>;
  readonly note: string;
}

/** Confident judges a conversation as a whole, so its verdict counts at every state that it visited. */
export function createConfidentShading(testCases: readonly (TestCasePaths & TestCaseVerdict)[]): Shading {
  const verdictsByState = new Map<string, VerdictCounts>();
  for (const testCase of testCases) {
    for (const id of new Set(testCase.actualPath)) {
      const verdicts = verdictsByState.get(id) ?? { passed: 0, failed: 0 };
      addVerdict(verdicts, getConfidentVerdict(testCase));
      verdictsByState.set(id, verdicts);
    }
  }
  return {
    verdictsByState,
    note: 'Rates are of whole conversations through each state, as Confident judged them.',
  };
}

export function createPatronusShading(
  states: readonly { stateId: string; passRate: VerdictCounts }[],
  { linked, total, unplaced }: Record<'linked' | 'total' | 'unplaced', number>,
): Shading {
  const sentences = [
    'Rates are of the conversations in which Patronus judged an answer at that state.',
    linked < total && `It has results for ${formatCount(linked)} of ${formatCount(total)}.`,
    unplaced > 0 && `Results that fit no one turn are left out: ${formatCount(unplaced)}.`,
  ];
  return {
    verdictsByState: new Map(states.map(({ stateId, passRate }) => [stateId, passRate])),
    note: sentences.filter(Boolean).join(' '),
  };
}
