import { builder } from '../builder.ts';

export const ExplainStrategyEnum = builder.enumType('ExplainStrategy', {
  description: 'When an evaluator was asked to explain itself.',
  values: {
    NEVER: { description: 'For no result.' },
    ON_FAIL: { description: 'For failures only.' },
    ON_SUCCESS: { description: 'For passes only.' },
    ALWAYS: { description: 'For every result.' },
    UNKNOWN: {
      description: 'One that Patronus has added since this release. Refused in a filter.',
    },
  } as const,
});

const FeedbackStatusEnum = builder.enumType('FeedbackStatus', {
  description: 'What people said of a result in Patronus.',
  values: {
    GIVEN: { value: 'given', description: 'Feedback of either kind.' },
    NOT_GIVEN: { value: 'notgiven', description: 'No feedback.' },
    POSITIVE: { value: 'positive', description: 'Marked as right.' },
    NEGATIVE: { value: 'negative', description: 'Marked as wrong.' },
  } as const,
});

const TagInput = builder.inputType('EvaluationTagInput', {
  description: 'A tag that a result must carry. Both parts must match exactly.',
  fields: (t) => ({
    key: t.string({ required: true, description: "The tag's name." }),
    value: t.string({ required: true, description: 'Its value.' }),
  }),
});

export const EvaluationFilterInput = builder.inputType('EvaluationFilter', {
  description: 'Selects Patronus results. Every part that is given must hold.',
  fields: (t) => ({
    app: t.string({ description: 'Filed under this app.' }),
    projectId: t.id({ description: 'In the project with this UUID.' }),
    experimentId: t.id({ description: 'Filed under this experiment.' }),
    evaluationRunId: t.id({ description: 'From this Patronus evaluation run.' }),
    evaluatorId: t.string({ description: 'By this evaluator, such as `judge-large-2024-08-08`.' }),
    evaluatorFamily: t.string({ description: 'By an evaluator of this family, such as `Judge`.' }),
    evaluatorProfilePublicId: t.id({ description: 'Judged by the criteria with this UUID.' }),
    criteria: t.string({
      description:
        'Judged by the criteria with this name, such as `patronus:hallucination`, in any letter case and with or without `patronus:`. Add `:2` for revision 2 only. An unknown name is an error that lists the known ones.',
    }),
    profileName: t.string({
      description: 'The older name for `criteria`.',
      deprecationReason: 'Use criteria.',
    }),
    afterDatetime: t.field({ type: 'DateTime', description: 'Created strictly after this.' }),
    beforeDatetime: t.field({ type: 'DateTime', description: 'Created strictly before this.' }),
    afterId: t.id({
      description: 'With a strictly greater id. Ids need not follow time, so page with cursors.',
    }),
    beforeId: t.id({ description: 'With a strictly smaller id.' }),
    explain: t.boolean({ description: 'With an explanation, or without one.' }),
    explainStrategy: t.field({ type: ExplainStrategyEnum, description: 'Asked for with this strategy.' }),
    pass: t.boolean({ description: 'Passed, or failed. Results with no verdict match neither.' }),
    scoreRawMin: t.float({ description: 'Scored this or more.' }),
    scoreRawMax: t.float({ description: 'Scored this or less.' }),
    tags: t.field({
      type: [TagInput],
      description: 'Carrying all of these. Two values for one key match nothing.',
    }),
    datasetId: t.id({ description: 'From this dataset.' }),
    favorite: t.boolean({ description: 'Marked as a favourite in Patronus, or not.' }),
    evaluationFeedbackStatus: t.field({ type: FeedbackStatusEnum, description: 'With this feedback.' }),
    evaluationType: t.string({ description: '`patronus_evaluation`, `client_evaluation` or `annotation`.' }),
    model: t.string({
      description:
        'With this `EvaluationResult.model`, in any letter case. Patronus cannot search by model, so bound the time too.',
    }),
    textContains: t.string({
      description:
        'With this text in the input, the output or the explanation, in any letter case. Patronus cannot search texts, so bound the time too. Only lists of results take it; groups and summaries reject it.',
    }),
  }),
});
