import type { Distribution } from '../../analytics/percentiles.ts';
import type { Group } from '../../analytics/groups.ts';
import { groupEvaluations } from '../../domain/evaluation-groups.ts';
import { builder, nullable } from '../builder.ts';
import { EvaluationFilterInput } from './evaluation-filter.ts';
import { PassRateRef } from './pass-rate.ts';

const GroupingEnum = builder.enumType('EvaluationGrouping', {
  description: 'What to group results by. Times go by `createdAt`, in `timeZone`.',
  values: {
    CRITERIA: { description: 'By `criteria`, over all its revisions.' },
    EVALUATOR: { description: 'By `evaluatorId`.' },
    APP: { description: 'By `app`.' },
    EXPERIMENT: { description: 'By `experimentId`.' },
    DATASET: { description: 'By `datasetId`.' },
    MODEL: {
      description: 'By `evaluatedModelSelectedModel`, else `evaluatedModelName`, else `evaluatedModelId`.',
    },
    HOUR: { description: 'By hour, with its offset, as `2027-01-04T09:00+01:00`.' },
    DAY: { description: 'By day, as `2027-01-04`.' },
    WEEK: { description: 'By week, as the date of its Monday.' },
    MONTH: { description: 'By month, as `2027-01`.' },
    TAG: { description: 'By the value of the tag named in `tag`.' },
  },
});

const DistributionRef = builder.objectRef<Distribution>('EvaluationDistribution').implement({
  description: 'How some values are spread. Percentiles are exact, and interpolate between neighbours.',
  fields: (t) => ({
    count: t.exposeInt('count', { description: 'How many results have such a value.' }),
    min: t.exposeFloat('min', { description: 'The least.' }),
    p10: t.exposeFloat('p10', { description: 'The 10th percentile.' }),
    p50: t.exposeFloat('p50', { description: 'The median.' }),
    p90: t.exposeFloat('p90', { description: 'The 90th percentile.' }),
    p95: t.exposeFloat('p95', { description: 'The 95th percentile.' }),
    max: t.exposeFloat('max', { description: 'The greatest.' }),
  }),
});

const GroupRef = builder.objectRef<Group>('EvaluationGroup').implement({
  description: 'The totals of all matching results that share their keys.',
  fields: (t) => ({
    key: t.string({
      ...nullable('What they share by `groupBy`. Null gathers the results that have no such value.'),
      resolve: ({ keys }) => keys[0],
    }),
    keys: t.exposeStringList('keys', {
      nullable: { list: false, items: true },
      description: '`key`, followed by one for each of `thenBy`.',
    }),
    count: t.exposeInt('count', { description: 'How many results, with or without a verdict.' }),
    passRate: t.field({
      type: PassRateRef,
      description:
        'Over the results that have a verdict. It moves with the mix of criteria, so group by `CRITERIA` too.',
      resolve: (group) => group.getPassRate(),
    }),
    averageScore: t.float({
      ...nullable(
        'The mean `scoreRaw`. Null when the group mixes evaluators or criteria, whose scales differ.',
      ),
      resolve: (group) => group.getAverageScore(),
    }),
    score: t.field({
      type: DistributionRef,
      ...nullable('Of `scoreRaw`. Null wherever `averageScore` is.'),
      resolve: (group) => group.getScore(),
    }),
    duration: t.field({
      type: DistributionRef,
      ...nullable(
        "Of `evaluationDuration`: the judge's seconds, not the app's. Null when no result has one.",
      ),
      resolve: (group) => group.getDuration(),
    }),
    usageTokens: t.float({
      ...nullable('The tokens that judging took, summed. Null when no result says.'),
      resolve: (group) => group.getUsageTokens(),
    }),
  }),
});

builder.queryField('evaluationGroups', (t) =>
  t.field({
    type: [GroupRef],
    ...nullable(
      'Totals over every matching result, ordered by keys. It takes one vendor call per 1,000 results.',
    ),
    args: {
      filter: t.arg({ type: EvaluationFilterInput, description: 'Which results count.' }),
      groupBy: t.arg({ type: GroupingEnum, defaultValue: 'CRITERIA', description: 'What makes a group.' }),
      thenBy: t.arg({ type: [GroupingEnum], description: 'What splits each group further.' }),
      tag: t.arg.string({ description: 'The name of the tag, for a grouping by `TAG` only.' }),
      timeZone: t.arg.string({
        defaultValue: 'UTC',
        description: 'Whose clocks the time groupings go by: an IANA name, such as `Europe/Berlin`.',
      }),
    },
    resolve: (_root, request, { project }) => groupEvaluations(project, request),
  }),
);
