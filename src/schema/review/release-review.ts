import { mergePolicies } from '../../analytics/review/policy.ts';
import { computePassRate, sumCounts } from '../../analytics/pass-rate.ts';
import { countOutcomes } from '../../analytics/outcome.ts';
import type { JudgedRelease } from '../../domain/judged-release.ts';
import { loadReview, type ReleaseReview } from '../../domain/release-review.ts';
import { createInputError } from '../../errors.ts';
import { validateBeforeExecution, idListLimit, toId } from '../arguments.ts';
import { builder, nullable } from '../builder.ts';
import { OutcomesRef, PassRateRef } from '../evaluation/pass-rate.ts';
import { DecisionEnum, JourneyReviewRef } from './journey-review.ts';
import { FindingRef } from './release-finding.ts';
import { ReleaseInput, toReleaseSelector } from './release-input.ts';
import { PolicyInput, toPolicy } from './release-policy.ts';

const TotalsRef = builder.objectRef<{ sides: readonly JudgedRelease[] }>('ReleaseTotals').implement({
  description: 'The totals of the baselines or the candidates of all reviewed journeys.',
  fields: (t) => ({
    outcomes: t.field({
      type: OutcomesRef,
      description: "The test cases by Confident's verdict.",
      resolve: ({ sides }) => countOutcomes(sides.flatMap(({ release }) => release.testCases)),
    }),
    followRate: t.field({
      type: PassRateRef,
      description: 'How many kept to their paths.',
      resolve: ({ sides }) =>
        computePassRate(sumCounts(sides.map(({ release }) => release.conformance.totals.followRate))),
    }),
    evaluationPassRate: t.field({
      type: PassRateRef,
      ...nullable(
        "The test cases by Patronus's verdict, over every criterion. Null when Patronus has no key.",
      ),
      resolve: ({ sides }) =>
        sides[0]?.patronus &&
        computePassRate(sumCounts(sides.flatMap(({ patronus }) => patronus?.passRate ?? []))),
    }),
  }),
});

function getTotals({ journeys }: ReleaseReview, side: 'baseline' | 'candidate') {
  const sides = journeys.flatMap((journey) => journey[side] ?? []);
  return sides.length > 0 ? { sides } : null;
}

const ReviewRef = builder.objectRef<ReleaseReview>('ReleaseReview').implement({
  description: 'One decision on a release, from the evidence of both vendors.',
  fields: (t) => ({
    decision: t.expose('decision', {
      type: DecisionEnum,
      description: '`HOLD` if any finding blocks, else `PENDING` if a run is still going, else `PASS`.',
    }),
    baseline: t.field({
      type: TotalsRef,
      ...nullable('Null if no journey has a baseline.'),
      resolve: (review) => getTotals(review, 'baseline'),
    }),
    candidate: t.field({
      type: TotalsRef,
      ...nullable('Null if no journey has a candidate.'),
      resolve: (review) => getTotals(review, 'candidate'),
    }),
    findings: t.expose('findings', {
      type: [FindingRef],
      description:
        'Only those that belong to no single journey: a fall over all journeys together, a run of the candidate with no test cases, and `NOT_LINKED` when no journey has a Patronus result.',
    }),
    journeys: t.expose('journeys', {
      type: [JourneyReviewRef],
      description: 'Every journey reviewed, with those that need attention first.',
    }),
  }),
});

function toJourneyIds(ids: readonly string[]): string[] {
  if (ids.length === 0)
    throw createInputError('journeyIds', 'must not be empty. Omit it to review every journey');
  return [...new Set(ids.map((id) => toId('journeyIds', id)))];
}

const checkRelease = (name: string) =>
  validateBeforeExecution((input: typeof ReleaseInput.$inferInput) => toReleaseSelector(name, input));

builder.queryField('releaseReview', (t) =>
  t.field({
    type: ReviewRef,
    ...nullable(
      "Whether a release is fit to ship. With no arguments, every journey's newest release against its history. Null, with the error, if a configured vendor cannot be read.",
    ),
    args: {
      journeyIds: t.arg.idList({
        description: 'The journeys to review, each of which must have been run. By default, all that were.',
        ...idListLimit,
      }),
      candidate: t.arg({
        type: ReleaseInput,
        description: "The release in question. By default, each journey's newest.",
        ...checkRelease('candidate'),
      }),
      baseline: t.arg({
        type: ReleaseInput,
        description:
          'The release to compare with. The history ends at it, and the falls that it already had do not block. By default, the last good release of the history. One that stopped part of the way is `BAD_USER_INPUT`.',
        ...checkRelease('baseline'),
      }),
      policy: t.arg({
        type: PolicyInput,
        description: 'What to allow, and what more to ask.',
        ...validateBeforeExecution(toPolicy),
      }),
    },
    resolve: (_root, { journeyIds, candidate, baseline, policy }, { project }) =>
      loadReview(project, {
        journeyIds: journeyIds ? toJourneyIds(journeyIds) : undefined,
        candidate: candidate ? toReleaseSelector('candidate', candidate) : undefined,
        baseline: baseline ? toReleaseSelector('baseline', baseline) : undefined,
        policy: mergePolicies(project.policy, toPolicy(policy ?? {})),
      }),
  }),
);
