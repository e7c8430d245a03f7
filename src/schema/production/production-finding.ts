import type { ProductionFinding } from '../../domain/production/finding.ts';
import { builder, nullable } from '../builder.ts';
import { EvaluationConnectionRef, loadResultConnection } from '../evaluation/evaluation-connection.ts';
import { FindingRef as ReleaseFindingRef } from '../review/release-finding.ts';
import { CriterionRef, SegmentRef, toDateTime } from './production-criterion.ts';

export const DEFAULT_FAILURE_COUNT = 20;

const KindEnum = builder.enumType('ProductionFindingKind', {
  description: 'What a production review found. A changed mix of existing segments is not a fall.',
  values: {
    PASS_RATE_FELL: {
      description:
        "The pass rate is lower than the reference's day-to-day variation explains, overall or in a segment.",
    },
    SCORE_FELL: {
      description:
        'The same for scores, by at least a tenth of their scale. Not reported if the pass rate fell too.',
    },
    RESULTS_MISSING: {
      description:
        'The criterion has under a quarter of the results that the same hours usually bring, allowing for weekends.',
    },
  },
});

export const FindingRef = builder.objectRef<ProductionFinding>('ProductionFinding').implement({
  description: 'One thing that got worse in production.',
  fields: (t) => ({
    kind: t.field({ type: KindEnum, description: 'What was found.', resolve: ({ finding }) => finding.kind }),
    message: t.exposeString('message', {
      description: 'What got worse, for whom and since when, in plain words.',
    }),
    criterion: t.expose('criterion', { type: CriterionRef, description: 'The app and criterion.' }),
    segment: t.expose('segment', {
      type: SegmentRef,
      ...nullable('The segment that holds the whole fall. Null if the other results fell too.'),
    }),
    since: t.field({
      type: 'DateTime',
      ...nullable('The estimated hour in which it began.'),
      resolve: ({ finding }) => toDateTime(finding.sinceMs),
    }),
    results: t.field({
      type: EvaluationConnectionRef,
      ...nullable(
        "The failed results of the criterion and segment, from `since` to the review's `end`, newest first.",
      ),
      args: {
        first: t.arg.int({
          defaultValue: DEFAULT_FAILURE_COUNT,
          description: 'The most to return, from 0 to 1,000.',
        }),
        after: t.arg.string({ description: 'The `endCursor` of the page before.' }),
      },
      resolve: (finding, { first, after }, { limits }) =>
        loadResultConnection({ first: first ?? DEFAULT_FAILURE_COUNT, after }, limits, (request) =>
          finding.loadFailures(request),
        ),
    }),
    releaseFindings: t.field({
      type: [ReleaseFindingRef],
      ...nullable(
        'What `releaseReview`, with no arguments, finds about the same criterion. Null, with no error, if Confident has no key.',
      ),
      resolve: (finding) => finding.loadReleaseFindings(),
    }),
  }),
});

builder.objectField(CriterionRef, 'findings', (t) =>
  t.expose('findings', { type: [FindingRef], description: "The review's findings about this criterion." }),
);
