import { toSummarySearch } from '../../domain/evaluation-filter.ts';
import { TestCaseFilter } from '../../domain/test-case-filter.ts';
import { validateBeforeExecution } from '../arguments.ts';
import { nullable } from '../builder.ts';
import { EvaluationFilterInput } from '../evaluation/evaluation-filter.ts';
import { EvaluationSummaryRef } from '../evaluation/evaluation-summary.ts';
import { OutcomesRef } from '../evaluation/pass-rate.ts';
import { TestCaseSetRef } from '../refs.ts';
import { ConformanceSummaryRef } from './conformance-summary.ts';
import { definePageArguments, getTestCasePage, TestCaseConnectionRef } from './test-case-connection.ts';
import { TestCaseFilterInput } from './test-case-filter.ts';

TestCaseSetRef.implement({
  description: 'Some test cases of one journey: all in a window, or those of one release, run or path.',
  fields: (t) => ({
    id: t.id({
      description:
        'Opaque. It differs between journeys, windows, releases, runs and paths, so client caches can key on it.',
      resolve: ({ id }) => id,
    }),
    testCases: t.field({
      type: TestCaseConnectionRef,
      ...nullable('The test cases themselves, ordered by id.'),
      args: {
        filter: t.arg({ type: TestCaseFilterInput, description: 'Keeps only the test cases that match.' }),
        ...definePageArguments(t.arg),
      },
      resolve: (set, { filter, ...page }, context) =>
        filter
          ? new TestCaseFilter(filter).apply(set).then((matches) => getTestCasePage(matches, page, context))
          : getTestCasePage(set.testCases, page, context),
    }),
    outcomes: t.field({
      type: OutcomesRef,
      description: "How they went, by Confident's verdicts.",
      resolve: ({ outcomes }) => outcomes,
    }),
    conformance: t.field({
      type: ConformanceSummaryRef,
      description: 'How closely they kept to their intended paths, and where they strayed.',
      resolve: ({ conformance }) => conformance,
    }),
    evaluationSummary: t.field({
      type: EvaluationSummaryRef,
      ...nullable('What Patronus made of them, and where it disagrees with Confident.'),
      args: {
        filter: t.arg({
          type: EvaluationFilterInput,
          description:
            'Which results count. `pass` and the score bounds are refused, as they would decide the rate.',
          ...validateBeforeExecution(toSummarySearch),
        }),
      },
      resolve: (set, { filter }) => set.loadEvaluationSummary(toSummarySearch(filter)),
    }),
  }),
});
