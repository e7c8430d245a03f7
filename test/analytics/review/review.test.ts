import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { toEvidence } from '../../../src/analytics/review/evidence.ts';
import { formatMessage } from '../../../src/analytics/review/finding.ts';
import { poolAttempts } from '../../../src/analytics/review/releases.ts';
import { reviewRelease } from '../../../src/analytics/review/review.ts';

const verdict = fc.constantFrom(true, true, false, null);
const evidence = fc
  .record({
    name: fc.constantFrom(...'uvwxyz'),
    intendedPath: fc.constantFrom([], ['a'], ['a', 'b']),
    actualPath: fc.constantFrom([], ['a'], ['a', 'b']),
    status: fc.constantFrom('COMPLETED', 'COMPLETED', 'ERRORED'),
    success: verdict,
    judgements: fc.array(fc.record({ name: fc.constantFrom('kind', 'true'), pass: verdict }), {
      maxLength: 3,
    }),
  })
  .map(({ judgements, ...testCase }) => toEvidence({ id: '', testRunId: '', ...testCase }, [], judgements));
const side = fc.array(evidence, { minLength: 1, maxLength: 60, size: 'max' });

const timeline = fc.array(side, { minLength: 2, maxLength: 8 });

/** `releases` are newest first. */
async function listFindings(releases, { isAccepted = false } = {}) {
  const [candidate, ...history] = releases.map((testCases, age) => ({
    label: `age-${age}`,
    status: 'FINISHED' as const,
    evidence: testCases,
  }));
  const review = await reviewRelease([{ journeyId: 'j', candidate: { ...candidate, isAccepted }, history }]);
  return review.journeys[0].findings;
}

it('blocks no release that repeats its whole history, except for errors', async () => {
  await fc.assert(
    fc.asyncProperty(side, fc.integer({ min: 2, max: 8 }), async (testCases, releaseCount) => {
      const findings = await listFindings(Array(releaseCount).fill(testCases));
      expect(findings.filter(({ blocking, kind }) => blocking && kind !== 'VERDICTS_MISSING')).toEqual([]);
    }),
    { seed: 1 },
  );
});

it('gives the same findings for any order of the test cases', async () => {
  const listMessages = async (releases) =>
    (await listFindings(releases)).map((finding) => formatMessage(finding));
  await fc.assert(
    fc.asyncProperty(timeline, async (releases) => {
      expect(await listMessages(releases.map((release) => release.toReversed()))).toEqual(
        await listMessages(releases),
      );
    }),
    { seed: 1 },
  );
});

it('clears exactly the acceptable findings when the candidate is accepted', async () => {
  await fc.assert(
    fc.asyncProperty(timeline, async (releases) => {
      const listBlocking = async (options) =>
        (await listFindings(releases, options)).filter(({ blocking }) => blocking);
      const expected = (await listBlocking({})).filter(({ isAcceptable }) => !isAcceptable);
      expect((await listBlocking({ isAccepted: true })).map(({ kind }) => kind)).toEqual(
        expected.map(({ kind }) => kind),
      );
    }),
    { seed: 1 },
  );
});

it('has every verdict of the pooled runs in some attempt', () => {
  const hasVerdict = (testCase) => testCase.verdict !== null;
  fc.assert(
    fc.property(fc.array(side, { minLength: 1, maxLength: 4 }), (runs) => {
      const pooled = new Set(poolAttempts(runs, hasVerdict).flat());
      expect(runs.flat().filter((testCase) => hasVerdict(testCase) && !pooled.has(testCase))).toEqual([]);
    }),
    { seed: 1 },
  );
});
