/** Each column is a GraphQL field. A dot leads into an object, and braces select from a list or an object. */
export type Columns = readonly string[];

export const RESULT_COLUMNS: Columns = [
  'id',
  'createdAt',
  'testCaseId',
  'criteria',
  'criteriaRevision',
  'pass',
  'scoreRaw',
  'textOutput',
  'explanation',
  'evaluatedModelInput',
  'evaluatedModelOutput',
  'evaluatedModelGoldAnswer',
  'evaluatedModelRetrievedContext',
  'evaluatedModelSystemPrompt',
  'evaluatedModelName',
  'evaluatedModelProvider',
  'evaluatedModelSelectedModel',
  'evaluatedModelParams',
  'evaluatorId',
  'evaluatorFamily',
  'evaluationType',
  'metricName',
  'app',
  'projectId',
  'experimentId',
  'datasetId',
  'datasetSampleId',
  'evaluationRunId',
  'logId',
  'evaluationDuration',
  'usageTokens',
  'favorite',
  'evaluationFeedback',
  'tags { key value }',
];

export const TEST_CASE_COLUMNS: Columns = [
  'id',
  'journeyId',
  'testRunId',
  'name',
  'outcome',
  'status',
  'success',
  'completionTime',
  'intendedPath',
  'actualPath',
  'conformance.kind',
  'conformance.fitness',
];

export const toHeader = (columns: Columns) => columns.map((column) => column.replace(/ .*/, ''));

export const toSelectionSet = (columns: Columns) =>
  columns.map((column) => column.replace(/\.(\w+)/, ' { $1 }')).join(' ');
