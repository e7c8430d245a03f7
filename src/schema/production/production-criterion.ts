import { computePassRate } from '../../analytics/pass-rate.ts';
import { MAX_TAG_VALUES } from '../../analytics/production/traffic.ts';
import type {
  ProductionCriterion,
  ProductionPeriod,
  ProductionSegment,
} from '../../domain/production/criterion.ts';
import { assertInRange, DEFAULT_HOURS, MAX_HOURS } from '../../domain/production/review.ts';
import { validateBeforeExecution } from '../arguments.ts';
import { builder, nullable, type Types } from '../builder.ts';
import { PassRateRef } from '../evaluation/pass-rate.ts';

export const toDateTime = (timeMs: number) => new Date(timeMs).toISOString();

const PeriodRef = builder.objectRef<ProductionPeriod>('ProductionPeriod').implement({
  description: 'The production results of one criterion or segment in one span of time.',
  fields: (t) => ({
    start: t.field({
      type: 'DateTime',
      description: 'Its start, included.',
      resolve: ({ startMs }) => toDateTime(startMs),
    }),
    end: t.field({
      type: 'DateTime',
      description: 'Its end, excluded.',
      resolve: ({ endMs }) => toDateTime(endMs),
    }),
    count: t.exposeInt('count', { description: 'How many results, with or without a verdict.' }),
    passRate: t.expose('passRate', {
      type: PassRateRef,
      description: 'Over the results that have a verdict.',
    }),
    averageScore: t.exposeFloat(
      'averageScore',
      nullable('The mean `scoreRaw`. Null with no score, or with several evaluators, whose scales differ.'),
    ),
  }),
});

const createPeriodsOptions = (arg: PothosSchemaTypes.ObjectFieldBuilder<Types, unknown>['arg']) => ({
  type: [PeriodRef] as [typeof PeriodRef],
  description:
    "The review's whole window as a time series, oldest first. Periods with no result are included.",
  args: {
    hours: arg.int({
      defaultValue: DEFAULT_HOURS,
      description: `The length of a period, from 1 to ${MAX_HOURS}. The last period ends with the review.`,
      ...validateBeforeExecution((hours: number) => assertInRange('hours', hours, MAX_HOURS)),
    }),
  },
});

export const SegmentRef = builder.objectRef<ProductionSegment>('ProductionSegment').implement({
  description: `A criterion's results that share a model, a revision of the judge, or a value of a tag that has at most ${MAX_TAG_VALUES}.`,
  fields: (t) => ({
    key: t.exposeString('key', { description: "`model`, `revision`, or `tag:` and the tag's key." }),
    value: t.exposeString('value', { description: 'The value that the results share.' }),
    reference: t.field({
      type: PassRateRef,
      ...nullable(
        "Over the same time as the criterion's `reference`. Null for a value that had no result then.",
      ),
      resolve: ({ results: { reference } }) => (reference.count > 0 ? computePassRate(reference) : null),
    }),
    current: t.field({
      type: PassRateRef,
      description: "From the review's `start` to its `end`.",
      resolve: ({ results }) => computePassRate(results.current),
    }),
    periods: t.field({
      ...createPeriodsOptions(t.arg),
      resolve: ({ results }, { hours }) => results.listPeriods(hours ?? DEFAULT_HOURS),
    }),
  }),
});

export const CriterionRef = builder.objectRef<ProductionCriterion>('ProductionCriterion').implement({
  description: 'The production results of one criterion in one app.',
  fields: (t) => ({
    app: t.string({
      ...nullable('The app that the results are filed under.'),
      resolve: ({ traffic }) => traffic.app,
    }),
    criteria: t.string({
      description:
        "The criterion's name, over all its revisions. Without one, the metric's name or the evaluator's id.",
      resolve: ({ traffic }) => traffic.criteria,
    }),
    reference: t.field({
      type: PassRateRef,
      description:
        "From the review's `referenceStart` to its `start`, or to a fall's `since` if that is earlier.",
      resolve: ({ reference }) => computePassRate(reference),
    }),
    current: t.field({
      type: PassRateRef,
      description: "From the review's `start` to its `end`.",
      resolve: ({ current }) => computePassRate(current),
    }),
    count: t.int({
      description: 'How many current results, with or without a verdict.',
      resolve: ({ current }) => current.count,
    }),
    periods: t.field({
      ...createPeriodsOptions(t.arg),
      resolve: (criterion, { hours }) => criterion.listPeriods(hours ?? DEFAULT_HOURS),
    }),
    segments: t.field({
      type: [SegmentRef],
      description: 'Every segment that has current results, by key and then by value.',
      resolve: (criterion) => criterion.listSegments(),
    }),
  }),
});
