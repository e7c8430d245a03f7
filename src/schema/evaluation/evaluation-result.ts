import { GRAPHQL_MAX_INT } from 'graphql';
import { toResultId } from '../../domain/evaluation-filter.ts';
import { createBadResponseError } from '../../errors.ts';
import { getCriteria, getRevision } from '../../vendors/patronus/criteria.ts';
import { getDurationSeconds } from '../../vendors/patronus/duration.ts';
import {
  getCreatedAt,
  getModel,
  listTags,
  getTagText,
  type EvaluationResult,
} from '../../vendors/patronus/wire.ts';
import { readable } from '../../vendors/unreadable.ts';
import { builder, nullable } from '../builder.ts';
import { defineEntity, readKeyField } from '../federation/entity.ts';
import { JourneyStateRef, toState } from '../journey/journey-state.ts';
import { EvaluationResultRef, TestCaseRef } from '../refs.ts';
import { TurnRef } from '../test-case/conversation.ts';
import { countExpectations } from '../test-case/count-expectations.ts';
import { defineVendorFields } from '../vendor-fields.ts';
import { AdditionalInfoRef, AttachmentRef, TagRef } from './evaluation-details.ts';
import { ExplainStrategyEnum } from './evaluation-filter.ts';

function getUsageTokens(result: EvaluationResult) {
  const tokens = readable(result.usage_tokens);
  if (Math.abs(tokens ?? 0) > GRAPHQL_MAX_INT)
    throw createBadResponseError('PATRONUS', 'usage_tokens is too large for an Int');
  return tokens;
}

EvaluationResultRef.implement({
  description: "One Patronus evaluator's judgement of one answer.",
  extensions: defineEntity({
    keys: ['id'],
    load: (reference, { evaluations }) =>
      evaluations.byId.load(toResultId('id', readKeyField(reference, 'id'))),
  }),
  fields: defineVendorFields<EvaluationResult>((t) => ({
    id: t.exposeID('id', { description: 'Digits, too many for a JavaScript number. Keep it as a string.' }),
    logId: t.exposeID('log_id', nullable('Shared by the results that judged the same answer in one call.')),
    app: t.exposeString('app', nullable('The app that it is filed under; null in an experiment.')),
    projectId: t.exposeID('project_id', nullable("The Patronus project's UUID.")),
    experimentId: t.exposeID('experiment_id', nullable('The experiment that it is filed under, if any.')),
    createdAt: t.field({
      type: 'DateTime',
      ...nullable('When it was made, by the clock of whoever made it. It can be earlier than its upload.'),
      resolve: (result) => getCreatedAt(result)?.text,
    }),
    evaluatorId: t.exposeString(
      'evaluator_id',
      nullable('The evaluator. Imported results start with `external:`.'),
    ),
    evaluatorFamily: t.exposeString('evaluator_family', nullable("The evaluator's family, such as `Judge`.")),
    evaluatorProfilePublicId: t.exposeID('evaluator_profile_public_id', nullable("The criteria's UUID.")),
    criteria: t.string({
      ...nullable('What it was judged on, such as `patronus:hallucination`, without its revision.'),
      resolve: (result) => readable(getCriteria(result)),
    }),
    criteriaRevision: t.int({
      ...nullable('Which revision of the criteria was used.'),
      resolve: (result) => readable(getRevision(result)),
    }),
    profileName: t.exposeString('profile_name', {
      ...nullable('The older name for `criteria`.'),
      deprecationReason: 'Use criteria.',
    }),
    evaluatedModelSystemPrompt: t.exposeString(
      'evaluated_model_system_prompt',
      nullable("The app's system prompt."),
    ),
    evaluatedModelRetrievedContext: t.exposeStringList(
      'evaluated_model_retrieved_context',
      nullable('The passages that the app retrieved for its answer.'),
    ),
    evaluatedModelInput: t.exposeString('evaluated_model_input', nullable('What the app was asked.')),
    evaluatedModelOutput: t.exposeString('evaluated_model_output', nullable('The answer that was judged.')),
    evaluatedModelGoldAnswer: t.exposeString(
      'evaluated_model_gold_answer',
      nullable('The answer that was hoped for.'),
    ),
    evaluatedModelAttachments: t.expose('evaluated_model_attachments', {
      type: [AttachmentRef],
      ...nullable('Files that went with the input or the answer.'),
    }),
    evaluatedModelId: t.exposeString(
      'evaluated_model_id',
      nullable("Patronus's id for the model that answered."),
    ),
    evaluatedModelName: t.exposeString(
      'evaluated_model_name',
      nullable('The name given to the model that answered.'),
    ),
    evaluatedModelProvider: t.exposeString('evaluated_model_provider', nullable('Who serves that model.')),
    evaluatedModelParams: t.expose('evaluated_model_params', {
      type: 'JSON',
      ...nullable("That model's settings, such as its temperature."),
    }),
    model: t.string({
      ...nullable(
        '`evaluatedModelSelectedModel`, else `evaluatedModelName`, else `evaluatedModelId`. Filters and groups by model use it.',
      ),
      resolve: (result) => readable(getModel(result)),
    }),
    evaluatedModelSelectedModel: t.exposeString(
      'evaluated_model_selected_model',
      nullable("The provider's name for that model."),
    ),
    explainStrategy: t.expose('explain_strategy', {
      type: ExplainStrategyEnum,
      ...nullable('When the evaluator was asked to explain itself.'),
    }),
    pass: t.exposeBoolean(
      'pass',
      nullable('The verdict. Null means that there is none, not that it failed.'),
    ),
    scoreRaw: t.exposeFloat(
      'score_raw',
      nullable("On the evaluator's own scale. Do not derive a verdict from it."),
    ),
    textOutput: t.exposeString('text_output', nullable('A label or other text that the evaluator gave.')),
    additionalInfo: t.expose('additional_info', {
      type: AdditionalInfoRef,
      ...nullable('Details that only some evaluators give.'),
    }),
    evaluationMetadata: t.expose('evaluation_metadata', {
      type: 'JSON',
      ...nullable('Whatever else the evaluator recorded, such as highlighted words.'),
    }),
    explanation: t.exposeString(
      'explanation',
      nullable('Why the evaluator decided as it did, if it was asked.'),
    ),
    evaluationDuration: t.float({
      ...nullable('Seconds spent judging.'),
      resolve: (result) => readable(getDurationSeconds(result, 'evaluation_duration')),
    }),
    explanationDuration: t.float({
      ...nullable('Seconds spent explaining.'),
      resolve: (result) => readable(getDurationSeconds(result, 'explanation_duration')),
    }),
    evaluationRunId: t.exposeID(
      'evaluation_run_id',
      nullable("Patronus's own run, unrelated to Confident's test runs."),
    ),
    datasetId: t.exposeID(
      'dataset_id',
      nullable('The dataset that the input came from, as the caller reported it.'),
    ),
    datasetSampleId: t.exposeID('dataset_sample_id', nullable('The row of that dataset.')),
    tags: t.field({
      type: [TagRef],
      description: 'All of its tags. For a single one, use `tag`.',
      resolve: listTags,
    }),
    tag: t.string({
      ...nullable("One tag's value; null when it has no such tag."),
      args: { key: t.arg.string({ required: true, description: "The tag's exact name." }) },
      resolve: (result, { key }) => readable(getTagText(result, key)),
    }),
    external: t.exposeBoolean('external', nullable('True when it was imported, not judged by Patronus.')),
    favorite: t.exposeBoolean('favorite', nullable('Whether someone marked it as a favourite in Patronus.')),
    evaluationFeedback: t.exposeBoolean(
      'evaluation_feedback',
      nullable('Whether someone marked it as right or wrong; null if nobody has.'),
    ),
    usageTokens: t.int({ ...nullable('How many tokens judging it took.'), resolve: getUsageTokens }),
    metricName: t.exposeString(
      'metric_name',
      nullable('The name of what was measured, where one was given.'),
    ),
    metricDescription: t.exposeString('metric_description', nullable('What that metric means.')),
    evaluationType: t.exposeString(
      'evaluation_type',
      nullable('Such as `patronus_evaluation`, `client_evaluation` or `annotation`.'),
    ),
    annotationCriteriaId: t.exposeID(
      'annotation_criteria_id',
      nullable('For an annotation, the UUID of its criteria.'),
    ),
    testCaseId: t.id({
      ...nullable(
        'The value of its link tag, whether or not such a test case exists. It needs no vendor call.',
      ),
      resolve: (result, _args, { link }) => link.testCaseIdOf(result),
    }),
    isLinked: t.boolean({
      description: "Whether it has the link tag and is in the gateway's link scope. It needs no vendor call.",
      resolve: (result, _args, { link }) => link.testCaseIdOf(result) !== undefined && link.isInScope(result),
    }),
    testCase: t.field({
      type: TestCaseRef,
      ...nullable(
        "The conversation that it judged. Null when it is untagged, outside the gateway's link scope, or in no journey.",
      ),
      resolve: async (result, _args, { project }, info) => {
        const testCase = await project.findJudgedTestCase(result);
        return testCase && countExpectations(testCase, project, info);
      },
    }),
    turn: t.field({
      type: TurnRef,
      ...nullable(
        "The app's turn that it judged, found by its `confident_turn_id` tag or else by its text. Null unless exactly one fits.",
      ),
      resolve: (result, _args, { project }) => project.findJudgedTurn(result),
    }),
    state: t.field({
      type: JourneyStateRef,
      ...nullable('The state of the user turn that `turn` answered. Null when either is unknown.'),
      async resolve(result, _args, { project }) {
        const turn = await project.findJudgedTurn(result);
        return turn && toState(turn.conversation.testCase.journeyId, turn.stateId);
      },
    }),
  })),
});

builder.queryField('evaluationResult', (t) =>
  t.field({
    type: EvaluationResultRef,
    ...nullable('One Patronus result. An unknown one is `NOT_FOUND`.'),
    args: { id: t.arg.id({ required: true, description: 'Its digits, as a string.' }) },
    resolve: (_root, { id }, { evaluations }) => evaluations.byId.load(toResultId('id', id)),
  }),
);
