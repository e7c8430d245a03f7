import type { FieldRef } from '@pothos/core';
import type { PathComparison } from '../../analytics/regression.ts';
import { Comparison } from '../../domain/comparison.ts';
import { toSummarySearch } from '../../domain/evaluation-filter.ts';
import type { Journey } from '../../domain/journey.ts';
import { TestRun } from '../../domain/test-run.ts';
import { createInputError } from '../../errors.ts';
import { validateBeforeExecution, toOptionalId, toWindow, WindowInput } from '../arguments.ts';
import { builder, nullable, type Types } from '../builder.ts';
import { EvaluationFilterInput } from '../evaluation/evaluation-filter.ts';
import { OutcomesRef, PassRateRef } from '../evaluation/pass-rate.ts';
import { JourneyStateRef, toStates } from '../journey/journey-state.ts';
import { TestRunResultRef } from '../refs.ts';

const ScopeInput = builder.inputType('ResultScope', {
  description: 'One side of a comparison: a run, a window, or the part of a run that lies in a window.',
  fields: (t) => ({
    window: t.field({ type: WindowInput, description: 'Test cases last updated in this window.' }),
    testRunId: t.id({ description: 'Test cases of this run. An unknown run is `NOT_FOUND`.' }),
  }),
});

const toScope = (name: string, { window, testRunId }: typeof ScopeInput.$inferInput) => ({
  window: toWindow(`${name}.window`, window),
  testRunId: toOptionalId(`${name}.testRunId`, testRunId),
});

const checkScope = (name: string) =>
  validateBeforeExecution((scope: typeof ScopeInput.$inferInput) => toScope(name, scope));

const MeasureEnum = builder.enumType('ComparisonMeasure', {
  description: 'Which rate to compare.',
  values: {
    PASS_RATE: { description: "Confident's verdicts, by the metrics that both sides have on each path." },
    FOLLOW_RATE: { description: 'Whether conversations kept to their paths.' },
    EVALUATION_PASS_RATE: {
      description: "Patronus's verdicts on the test cases, by the criteria that both sides have.",
    },
  },
});

const VerdictEnum = builder.enumType('ChangeVerdict', {
  description: 'What the evidence shows, at the 5% level.',
  values: {
    REGRESSED: { description: 'The candidate is worse by more than chance explains.' },
    IMPROVED: { description: 'The candidate is better by more than chance explains.' },
    INCONCLUSIVE: {
      description: 'Chance could explain it. This does not mean unchanged: read the interval.',
    },
    INCOMPLETE: {
      description:
        'No regression shows, but a side is unfinished or lacks too many verdicts to rule one out, as when a metric was dropped.',
    },
    NO_DATA: { description: 'Nothing was decided on both sides, or there are fewer than two runs.' },
  },
});

const PathComparisonRef = builder
  .objectRef<PathComparison & { journeyId: string }>('PathComparison')
  .implement({
    description:
      'One intended path on both sides. Its statistics are null unless both sides decided a test case.',
    fields: (t) => ({
      stateIds: t.exposeIDList('path', { description: "The path's state ids, from the root." }),
      states: t.field({
        type: [JourneyStateRef],
        description: 'The same states, for their names.',
        resolve: ({ journeyId, path }) => toStates(journeyId, path),
      }),
      baseline: t.expose('baseline', {
        type: PassRateRef,
        description: 'The chosen measure in the baseline.',
      }),
      candidate: t.expose('candidate', {
        type: PassRateRef,
        description: 'The chosen measure in the candidate.',
      }),
      difference: t.exposeFloat(
        'difference',
        nullable('Candidate minus baseline, from -1 to 1. Negative is worse.'),
      ),
      lower: t.exposeFloat('lower', nullable("The lower end of Newcombe's 95% interval for the difference.")),
      upper: t.exposeFloat('upper', nullable('The upper end of that interval.')),
      pValue: t.exposeFloat('pValue', nullable("Fisher's exact test, two-sided.")),
      adjustedPValue: t.exposeFloat(
        'adjustedPValue',
        nullable("`pValue` after Holm's correction for testing many paths."),
      ),
      verdict: t.expose('verdict', {
        type: VerdictEnum,
        description: 'A change needs `adjustedPValue` below 0.05.',
      }),
    }),
  });

const ComparisonRef = builder.objectRef<Comparison>('JourneyComparison').implement({
  description:
    'Two sets of results compared path by path, so that a changed mix of paths is not taken for a change.',
  fields: (t) => {
    const createOutcomesField = (side: 'baseline' | 'candidate') =>
      t.field({
        type: OutcomesRef,
        description: `The ${side}'s test cases by Confident's verdict, whatever the measure.`,
        resolve: (comparison) => comparison[side].outcomes,
      });
    const createRunField = (side: 'baseline' | 'candidate') =>
      t.field({
        type: TestRunResultRef,
        ...nullable(`The run that served as the ${side}; null when that side names none.`),
        resolve: (comparison) => (comparison[side] instanceof TestRun ? comparison[side] : null),
      });
    const createRateField = (side: 'baseline' | 'candidate') =>
      t.field({
        type: PassRateRef,
        description: `The chosen measure over all of the ${side}'s test cases.`,
        resolve: (comparison) => comparison.computeRate(comparison[side]),
      });
    const createStatisticField = (name: 'difference' | 'lower' | 'upper' | 'pValue', description: string) =>
      t.float({
        ...nullable(description),
        resolve: async (comparison) => (await comparison.getStatistics())[name],
      });
    return {
      verdict: t.field({
        type: VerdictEnum,
        description:
          '`REGRESSED` if the journey as a whole or any one path did; `IMPROVED` only if the whole did.',
        resolve: async (comparison) => (await comparison.getStatistics()).verdict,
      }),
      baseline: createOutcomesField('baseline'),
      candidate: createOutcomesField('candidate'),
      baselineRate: createRateField('baseline'),
      candidateRate: createRateField('candidate'),
      baselineRun: createRunField('baseline'),
      candidateRun: createRunField('candidate'),
      difference: createStatisticField(
        'difference',
        'Candidate minus baseline over the shared paths (Mantel-Haenszel). Null when no path has verdicts on both sides.',
      ),
      lower: createStatisticField(
        'lower',
        'The lower end of the 95% interval: the worst change that fits the data.',
      ),
      upper: createStatisticField('upper', 'The upper end of that interval.'),
      pValue: createStatisticField('pValue', 'The Cochran-Mantel-Haenszel test, with continuity correction.'),
      paths: t.field({
        type: [PathComparisonRef],
        description: 'Every path of either side, in path order.',
        resolve: async (comparison) =>
          (await comparison.getStatistics()).paths.map((path) => ({
            journeyId: comparison.candidate.journey.id,
            ...path,
          })),
      }),
    };
  },
});

export const compareField = (t: PothosSchemaTypes.ObjectFieldBuilder<Types, Journey>): FieldRef<Types> =>
  t.field({
    type: ComparisonRef,
    ...nullable(
      'How one rate changed. With no scopes, it compares the newest test run with the finished one before. To decide on a release, use `releaseReview`.',
    ),
    args: {
      baseline: t.arg({
        type: ScopeInput,
        description: 'The results from before. Give both scopes or neither.',
        ...checkScope('baseline'),
      }),
      candidate: t.arg({
        type: ScopeInput,
        description: 'The results in question. They may share no test case with the baseline.',
        ...checkScope('candidate'),
      }),
      measure: t.arg({ type: MeasureEnum, defaultValue: 'PASS_RATE', description: 'Which rate to compare.' }),
      filter: t.arg({
        type: EvaluationFilterInput,
        description: 'Which Patronus results count, for `EVALUATION_PASS_RATE` only.',
        ...validateBeforeExecution(toSummarySearch),
      }),
    },
    resolve(journey, { baseline, candidate, measure, filter }) {
      if (Boolean(baseline) !== Boolean(candidate))
        throw createInputError('baseline and candidate', 'must be given together');
      if (measure !== 'EVALUATION_PASS_RATE' && Object.values(filter ?? {}).some((part) => part !== null)) {
        throw createInputError('filter', 'applies only to measure: EVALUATION_PASS_RATE');
      }
      return Comparison.load(journey, {
        scopes:
          baseline && candidate
            ? [toScope('baseline', baseline), toScope('candidate', candidate)]
            : undefined,
        measure: measure ?? 'PASS_RATE',
        search: toSummarySearch(filter),
      });
    },
  });
