import { expect, it } from 'vitest';
import { startJourney, createPathCase } from '../../fixtures/journey.ts';

const COVERAGE =
  'coverage { untestedPaths { name } untakenEdges { from { id } to { id } when } pathsTruncated }';

it('goes by intent for paths, and by what really happened for edges', async () => {
  const { results } = await startJourney({ paths: ['abc', 'ad'], cases: [createPathCase('abc', 'aabad')] });

  expect((await results(COVERAGE)).coverage).toEqual({
    untestedPaths: [[{ name: 'A' }, { name: 'D' }]],
    untakenEdges: [{ from: { id: 'b' }, to: { id: 'c' }, when: 'b is done' }],
    pathsTruncated: false,
  });
});

it('covers only the window asked for', async () => {
  const { journey } = await startJourney({
    cases: [createPathCase('abc'), createPathCase('ad', 'ad', { updatedAt: '2026-10-01T00:00:00Z' })],
  });

  const { ever, lately } = await journey(`
    ever: results { ${COVERAGE} }
    lately: results(window: { start: "2026-11-01T00:00:00Z" }) { ${COVERAGE} }`);

  expect(ever.coverage).toMatchObject({ untestedPaths: [], untakenEdges: [] });
  expect(lately.coverage.untestedPaths).toEqual([[{ name: 'A' }, { name: 'D' }]]);
});

it('says when Confident cut its list of paths short', async () => {
  const paths = [...'bcdefghi'].flatMap((second) => [...'jklmnop'].map((third) => `a${second}${third}`));
  const { results } = await startJourney({ paths });

  const { coverage } = await results(COVERAGE);

  expect(coverage.pathsTruncated).toBe(true);
  expect(coverage.untestedPaths).toHaveLength(50);
});

it("is an error, not full coverage, when the journey's design cannot be read", async () => {
  const { tryJourney, simulator } = await startJourney({ cases: [createPathCase('abc')] });
  simulator.fail({ status: 403 }, { path: /journeys\/j$/ });

  const { data, codes } = await tryJourney(`results { outcomes { total } ${COVERAGE} }`);

  expect(data.journey.results).toEqual({ outcomes: { total: 1 }, coverage: null });
  expect(codes).toEqual(['VENDOR_UNAUTHORIZED']);
});
