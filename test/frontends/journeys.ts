import { createJourneyFixture, createPathCase } from '../fixtures/journey.ts';

/** Two journeys, `j` and `k`, whose states share their ids and not their names. A test case shares `k`'s id too. */
export function createSimilarJourneys() {
  const dataset = createJourneyFixture({
    cases: [createPathCase('ad', 'ad', { testCaseId: 'k', name: 'Case' })],
    paths: ['ad'],
  });
  const [first] = dataset.journeys;
  const states = first.states.map(({ id }) => ({ id, name: `Other ${id}` }));
  dataset.journeys.push({ ...first, id: 'k', name: 'Other', states, testCases: [] });
  return dataset;
}

export const LOOK_ALIKES_QUERY = `query LookAlikesQuery {
  first: journey(id: "j") { id states { id name } testRun { id testCases(first: 5) { edges { node { id name } } pageInfo { hasNextPage } } } }
  second: journey(id: "k") { id name states { id name } }
}`;

export const LOOK_ALIKES = {
  first: {
    states: [{ name: 'A' }, { name: 'D' }],
    testRun: { testCases: { edges: [{ node: { name: 'Case' } }] } },
  },
  second: { name: 'Other', states: [{ name: 'Other a' }, { name: 'Other d' }] },
};
