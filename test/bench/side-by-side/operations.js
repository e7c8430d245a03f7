// Each gateway's way of asking for the same data. `read` puts an answer under the vendors' field names.
import {
  CASE_FIELDS,
  JOIN_CASE_FIELDS,
  JOIN_RESULT_FIELDS,
  METRIC_FIELDS,
  RESULT_FIELDS,
} from './workloads.js';

const JOURNEY = `testCases { ${CASE_FIELDS.join(' ')} } metrics { ${METRIC_FIELDS.join(' ')} }`;
const RESULT = RESULT_FIELDS.join(' ');
const JOIN_CASE = JOIN_CASE_FIELDS.join(' ');
const JOIN_RESULT = JOIN_RESULT_FIELDS.join(' ');

const operation = (selection, read, idType = 'ID') => ({
  query: `query($id: ${idType}!) { ${selection} }`,
  read,
});

/** For the peers that serve peers/schema.graphql. */
export const handWritten = {
  journey: operation(`journey(id: $id) { ${JOURNEY} }`, (data) => data.journey),
  search: operation(
    `evaluationResults(experimentId: $id, limit: 200) { ${RESULT} }`,
    (data) => data.evaluationResults,
  ),
  join: operation(
    `journey(id: $id) { testCases { ${JOIN_CASE} evaluations { ${JOIN_RESULT} } } }`,
    (data) => data.journey.testCases,
  ),
};

/** For the peers whose schema mirrors the vendors' replies, envelopes included. */
export const mirrored = (idType, searchArguments) => ({
  journey: operation(`journey(id: $id) { data { ${JOURNEY} } }`, (data) => data.journey.data, idType),
  search: operation(
    `search(${searchArguments}) { results { ${RESULT} } }`,
    (data) => data.search.results,
    idType,
  ),
  join: operation(
    `journey(id: $id) { data { testCases { ${JOIN_CASE} evaluations { results { ${JOIN_RESULT} } } } } }`,
    (data) => data.journey.data.testCases.map((each) => ({ ...each, evaluations: each.evaluations.results })),
    idType,
  ),
});

export const evalgraph = {
  journey: operation(
    `journey(id: $id) { results {
      testCases(first: 2000) { nodes {
        testCaseId: id testRunId name journeyStateIds: intendedPath journeyPath: actualPath
        status success completionTime } }
      paths { stateIds metrics { name averageScore passRate { passed failed } } } } }`,
    ({ journey: { results } }) => ({
      testCases: results.testCases.nodes,
      metrics: results.paths.flatMap(({ stateIds, metrics }) =>
        metrics.map(({ name, averageScore, passRate }) => ({
          journeyStateIds: stateIds,
          name,
          avgScore: averageScore,
          ...passRate,
        })),
      ),
    }),
  ),
  search: operation(
    `evaluationResults(filter: { experimentId: $id }, first: 200) { nodes {
      id created_at: createdAt evaluator_id: evaluatorId criteria pass score_raw: scoreRaw explanation
      evaluated_model_input: evaluatedModelInput evaluated_model_output: evaluatedModelOutput
      tags { key value } } }`,
    (data) =>
      data.evaluationResults.nodes.map((node) => ({
        ...node,
        tags: Object.fromEntries(node.tags.map(({ key, value }) => [key, value])),
      })),
  ),
  join: operation(
    `journey(id: $id) { results { testCases(first: 500) { nodes {
      testCaseId: id name success evaluations { id criteria pass score_raw: scoreRaw } } } } }`,
    (data) => data.journey.results.testCases.nodes,
  ),
};
