import { expect, it } from 'vitest';
import { PATRONUS_KEY } from '../../../src/simulator/simulator.ts';
import { createCases, startReleases } from './releases.ts';

const linked = createCases(10, { criteria: { polite: true }, result: { app: 'support' } });

it.for<[Record<string, string>, string]>([
  [{ LINK_SCOPE: '{"app":"suport"}' }, 'LINK_SCOPE excludes their results, whose app is "support"'],
  [{ LINK_TAG: 'case_id' }, 'LINK_TAG is "case_id", but their ids are in the tag "confident_test_case_id"'],
])('holds the review when %o links nothing, and names the cause', async ([settings, cause]) => {
  const { review } = await startReleases([linked, linked], settings);

  expect(await review()).toMatchObject({
    decision: 'HOLD',
    reviewFindings: [
      {
        kind: 'NOT_LINKED',
        blocking: true,
        message: `No Patronus result is linked to any reviewed test case: ${cause}.`,
      },
    ],
  });
  expect((await review('policy: { allow: [NOT_LINKED] }')).decision).toBe('PASS');
});

it('suspects the API key when Patronus has no results', async () => {
  const { review } = await startReleases([createCases(10)], { PATRONUS_API_KEY: PATRONUS_KEY });

  expect((await review()).reviewFindings[0].message).toContain('PATRONUS_API_KEY may be for another account');
});

it('passes a journey without links if another journey has some', async () => {
  const { review } = await startReleases([[...linked, ...createCases(10, { journey: 'k' })]]);

  expect(await review()).toMatchObject({ decision: 'PASS', reviewFindings: [] });
});

it('waits for the links of an unfinished release', async () => {
  const { review } = await startReleases([{ cases: createCases(10), status: 'IN_PROGRESS' }], {
    PATRONUS_API_KEY: PATRONUS_KEY,
  });

  expect((await review()).decision).toBe('PENDING');
});
