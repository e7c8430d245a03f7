import { expect, it } from 'vitest';
import { generateDataset, createResult } from '../../src/simulator/dataset.ts';
import { startGateway } from '../gateway.ts';

const WAY_BACK =
  '{ evaluationResults(first: 1000, orderBy: CREATED_AT_ASC) { nodes { testCaseId testCase { id journeyId } } } }';

const tagged = (...tagsOfEach: object[]) => ({
  ...generateDataset({ journeys: 3 }),
  results: tagsOfEach.map((tags, index) => createResult({ id: String(index), tags })),
});

const IN_TWO = { confident_test_case_id: 'journey-2-case-00001' };
const FOUND = {
  testCaseId: 'journey-2-case-00001',
  testCase: { id: 'journey-2-case-00001', journeyId: 'journey-2' },
};

it.each([
  ['lists the journeys and reads each once', false, 4],
  ['with the journey tag, reads only the journeys named', true, 3],
])('finds the test case of every result: %s', async (_how, journeyTag, calls) => {
  const gateway = await startGateway({ dataset: generateDataset({ journeys: 3, journeyTag }) });

  const { nodes } = (await gateway.data(WAY_BACK)).evaluationResults;

  expect(nodes).toHaveLength(180);
  for (const { testCaseId: id, testCase } of nodes)
    expect(testCase).toEqual({ id, journeyId: id.slice(0, 9) });
  expect(gateway.simulator.callsTo('confident')).toHaveLength(calls);
});

it('gives null, with no error, for a result that no journey holds', async () => {
  const gateway = await startGateway({ dataset: tagged({}, { confident_test_case_id: 'gone' }) });

  const { nodes } = (await gateway.data(WAY_BACK)).evaluationResults;

  expect(nodes.map(({ testCase }) => testCase)).toEqual([null, null]);
});

it('finds the test case of a result whose journey tag is wrong', async () => {
  const dataset = tagged(
    ...['journey-1', 'deleted', '..'].map((confident_journey_id) => ({ ...IN_TWO, confident_journey_id })),
  );
  const gateway = await startGateway({ dataset });

  const { nodes } = (await gateway.data(WAY_BACK)).evaluationResults;

  expect(nodes).toEqual(Array(3).fill(FOUND));
});

it('applies LINK_SCOPE as the way there does', async () => {
  const dataset = tagged(IN_TWO, { ...IN_TWO, source: 'confident' });
  const gateway = await startGateway({
    dataset,
    settings: { LINK_SCOPE: '{"tags":{"source":"confident"}}' },
  });

  expect((await gateway.data(WAY_BACK)).evaluationResults.nodes).toEqual([
    { ...FOUND, testCase: null },
    FOUND,
  ]);
});

it('does not call a test case missing while a journey that might hold it cannot be read', async () => {
  const gateway = await startGateway({
    dataset: tagged(IN_TWO, { confident_test_case_id: 'journey-3-case-00001' }),
  });
  gateway.simulator.fail({ status: 500 }, { path: '/v2/journeys/journey-3' });

  const { data, errors } = await gateway.query(WAY_BACK);

  expect(data.evaluationResults.nodes[0]).toEqual(FOUND);
  expect(errors).toMatchObject([
    { path: ['evaluationResults', 'nodes', 1, 'testCase'], extensions: { code: 'VENDOR_UNAVAILABLE' } },
  ]);
});

it("still gives Patronus's data when Confident is not configured", async () => {
  const gateway = await startGateway({ dataset: tagged(IN_TWO), settings: { CONFIDENT_API_KEY: ' ' } });

  const { data, errors } = await gateway.query(WAY_BACK);

  expect(data.evaluationResults.nodes).toEqual([{ ...FOUND, testCase: null }]);
  expect(errors).toMatchObject([
    { message: expect.stringContaining('CONFIDENT_API_KEY'), extensions: { code: 'NOT_CONFIGURED' } },
  ]);
});

it('finds a test case by id, with or without its journey, and reports an unknown one', async () => {
  const gateway = await startGateway({ dataset: generateDataset({ journeys: 3 }) });

  const { data, errors } = await gateway.query(`{
    alone: testCase(id: "journey-2-case-00001") { journeyId }
    placed: testCase(id: "journey-2-case-00001", journeyId: "journey-2") { journeyId }
    misplaced: testCase(id: "journey-2-case-00001", journeyId: "journey-1") { journeyId }
  }`);

  expect(data).toEqual({
    alone: { journeyId: 'journey-2' },
    placed: { journeyId: 'journey-2' },
    misplaced: null,
  });
  expect(errors).toMatchObject([{ path: ['misplaced'], extensions: { code: 'NOT_FOUND' } }]);
  expect(gateway.simulator.calls).toHaveLength(2);
});
