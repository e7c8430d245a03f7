import { loadFailures } from '../../domain/production/failures.ts';
import {
  DEFAULT_HOURS,
  DEFAULT_REFERENCE_DAYS,
  findCriterion,
  loadProductionReview,
  MAX_HOURS,
  MAX_REFERENCE_DAYS,
  type ProductionReview,
} from '../../domain/production/review.ts';
import { createInputError } from '../../errors.ts';
import { builder, nullable } from '../builder.ts';
import { EvaluationConnectionRef, loadResultConnection } from '../evaluation/evaluation-connection.ts';
import { EvaluationFilterInput } from '../evaluation/evaluation-filter.ts';
import { CriterionRef, toDateTime } from './production-criterion.ts';
import { DEFAULT_FAILURE_COUNT, FindingRef } from './production-finding.ts';

const StatusEnum = builder.enumType('ProductionStatus', {
  description: 'The outcome of a production review.',
  values: {
    OK: { description: 'At least one criterion was compared, and there is no finding.' },
    ALERT: { description: 'There is a finding. At most 5% of healthy days have one.' },
    NO_DATA: {
      description: 'No criterion has verdicts or scores in both the reference and the current hours.',
    },
  },
});

const SegmentInput = builder.inputType('ProductionSegmentInput', {
  description: 'Selects a `ProductionSegment`.',
  fields: (t) => ({
    key: t.string({ required: true, description: 'Its `key`.' }),
    value: t.string({ required: true, description: 'Its `value`.' }),
  }),
});

const ReviewRef = builder.objectRef<ProductionReview>('ProductionReview').implement({
  description: 'Recent production results, compared with the days before them for each app and criterion.',
  fields: (t) => {
    const createTimeField = (name: 'referenceStartMs' | 'startMs' | 'endMs', description: string) =>
      t.field({ type: 'DateTime', description, resolve: ({ window }) => toDateTime(window[name]) });
    return {
      status: t.expose('status', { type: StatusEnum, description: 'Whether anything got worse.' }),
      findings: t.expose('findings', {
        type: [FindingRef],
        description:
          'Pass rates, then scores, then missing results. Within a kind, the most results affected come first.',
      }),
      criteria: t.expose('criteria', {
        type: [CriterionRef],
        description:
          'Every app and criterion with a result from `referenceStart` to `end`, by app and then by name.',
      }),
      criterion: t.field({
        type: CriterionRef,
        ...nullable('One item of `criteria`. Null if it has no result in the window.'),
        args: {
          criteria: t.arg.string({ required: true, description: 'Its name.' }),
          app: t.arg.string({ description: 'Its app, which is required if several have the name.' }),
        },
        resolve: (review, { criteria, app }) => findCriterion(review, criteria, app),
      }),
      results: t.field({
        type: EvaluationConnectionRef,
        ...nullable('The failed production results from `referenceStart` to `end`, newest first.'),
        args: {
          criteria: t.arg.string({ description: 'Only those of this criterion, as for `criterion`.' }),
          app: t.arg.string({ description: "That criterion's app." }),
          segment: t.arg({ type: SegmentInput, description: 'Only those in this segment.' }),
          textContains: t.arg.string({
            description: 'Only those with this text in the input, output or explanation, in any letter case.',
          }),
          first: t.arg.int({
            defaultValue: DEFAULT_FAILURE_COUNT,
            description: 'The most to return, from 0 to 1,000.',
          }),
          after: t.arg.string({ description: 'The `endCursor` of the page before.' }),
        },
        resolve: (review, { criteria, app, segment, textContains, first, after }, { limits }) =>
          loadResultConnection({ first: first ?? DEFAULT_FAILURE_COUNT, after }, limits, async (request) => {
            const isNamed = typeof criteria === 'string';
            if (app && !isNamed)
              throw createInputError('app', 'needs criteria. To review one app, use filter.app');
            const traffic = isNamed ? findCriterion(review, criteria, app)?.traffic : undefined;
            if (!review.scope || (isNamed && !traffic)) return null;
            const selection = {
              traffic,
              segment: segment ?? undefined,
              textContains: textContains?.trim() || undefined,
            };
            return loadFailures(review.scope, selection, request);
          }),
      }),
      referenceStart: createTimeField('referenceStartMs', 'The start of the reference, included.'),
      start: createTimeField('startMs', 'The end of the reference, and the start of the current hours.'),
      end: createTimeField('endMs', 'The end of the current hours, excluded.'),
    };
  },
});

builder.queryField('productionReview', (t) =>
  t.field({
    type: ReviewRef,
    ...nullable(
      'What got worse in production, for whom and since when. Production results are those with no link tag and no experiment. Needs only a Patronus key. Null, with the error, if Patronus cannot be read.',
    ),
    args: {
      filter: t.arg({
        type: EvaluationFilterInput,
        description: 'Which results count. It cannot select by time, id, verdict, score, text or experiment.',
      }),
      hours: t.arg.int({
        defaultValue: DEFAULT_HOURS,
        description: `How many hours to review, from 1 to ${MAX_HOURS}.`,
      }),
      referenceDays: t.arg.int({
        defaultValue: DEFAULT_REFERENCE_DAYS,
        description: `How many days before those hours to compare with, from 1 to ${MAX_REFERENCE_DAYS}.`,
      }),
      end: t.arg({ type: 'DateTime', description: 'When the reviewed hours end. By default, now.' }),
    },
    resolve: (_root, request, { project }) => loadProductionReview(project, request),
  }),
);
