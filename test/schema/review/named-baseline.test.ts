import { describe, expect, it } from 'vitest';
import { runCli } from '../../process.ts';
import {
  createCases,
  ERRORED,
  createPassingCases,
  buildReviewQuery,
  startReleases,
  type Case,
  type Run,
} from './releases.ts';

const good = createPassingCases(95, 100);
/** Its first 60 scenarios pass, so it looks healthy beside a baseline that got no further. */
const broken = createPassingCases(60, 100);
const other = createCases(20, { journey: 'k' });

const ofBaseline = (own: Case[], status = 'COMPLETED'): Run => ({
  identifier: 'live',
  cases: own,
  status,
  minutesLater: 5,
});
const candidate = (own: Case[]): Run => ({ identifier: 'next', cases: own });
const ARGS = 'candidate: { identifier: "next" }, baseline: { identifier: "live" }';

describe('a named baseline that did not run to its end', () => {
  it.for<[string, Run[], string]>([
    ['errored', [ofBaseline(createCases(5), 'ERRORED')], 'a run that errored'],
    [
      'has a shard that errored',
      [ofBaseline(createCases(5), 'ERRORED'), ofBaseline(good.slice(50, 55))],
      'a run that errored',
    ],
    [
      'has a shard that was cancelled',
      [ofBaseline(createCases(50)), ofBaseline(good.slice(50, 55), 'CANCELLED')],
      'a run that was cancelled',
    ],
    [
      'has a shard that errored with no test cases',
      [ofBaseline([], 'ERRORED'), ofBaseline(createCases(50))],
      'a run that errored',
    ],
    [
      'was cancelled in one journey',
      [ofBaseline(other), ofBaseline(createCases(5), 'CANCELLED')],
      'a run that was cancelled',
    ],
    [
      'errored before it reached one journey',
      [ofBaseline(other), ofBaseline(createCases(5, { journey: 'l' }), 'ERRORED')],
      'a run that errored',
    ],
    [
      'completed with most test cases errored',
      [ofBaseline(createCases(100, (n) => (n < 5 ? {} : ERRORED)))],
      'mostly test cases that errored',
    ],
  ])('is an error when it %s', async ([, runs, cause]) => {
    const { query } = await startReleases([...runs, candidate([...broken, ...other])]);

    expect(await query(buildReviewQuery(ARGS))).toMatchObject({
      data: { releaseReview: null },
      errors: [{ message: expect.stringContaining(cause), extensions: { code: 'BAD_USER_INPUT' } }],
    });
  });

  it('gives the gate no answer, by identifier or by id, whatever is allowed', async () => {
    const { url } = await startReleases([ofBaseline(createCases(5), 'ERRORED'), candidate(broken)]);

    for (const name of ['live', 'run-1']) {
      expect(await runCli(['gate', '--url', url, '--baseline', name, '--allow', 'RUN_FAILED'])).toMatchObject(
        {
          code: 2,
          stderr: expect.stringContaining(
            'has a run that errored, which left 5 verdicts in journey "j" where the candidate has 100. Run it again, name only its good runs by id, or name another.',
          ),
        },
      );
    }
  });

  it('is an error beside a candidate that is just as small', async () => {
    const { query } = await startReleases([ofBaseline(createCases(5), 'ERRORED'), candidate(createCases(5))]);

    expect((await query(buildReviewQuery(ARGS))).codes).toEqual(['BAD_USER_INPUT']);
  });

  it.for<[string, Run[]]>([
    ['is still running', [ofBaseline(createCases(5), 'IN_PROGRESS')]],
    ['has no test cases yet', [ofBaseline([], 'IN_PROGRESS')]],
    ['has a shard with no test cases yet', [ofBaseline(createCases(50)), ofBaseline([], 'IN_PROGRESS')]],
    ['has reached only another journey', [ofBaseline(other, 'IN_PROGRESS')]],
    [
      'errored, and its retry has just begun',
      [ofBaseline(createCases(5), 'ERRORED'), ofBaseline([], 'IN_PROGRESS')],
    ],
  ])('is awaited when it %s', async ([, runs]) => {
    const { review } = await startReleases([...runs, candidate(broken)]);

    const { decision, findings } = await review(`journeyIds: ["j"], ${ARGS}`);

    expect([decision, ...findings.map(({ kind }) => kind)]).toEqual([
      'PENDING',
      'RUN_UNFINISHED',
      'NOT_LINKED',
    ]);
  });
});

describe('a named baseline is used', () => {
  it.for<[string, Run[]]>([
    ['an errored run was retried', [ofBaseline(createCases(5), 'ERRORED'), ofBaseline(good)]],
    [
      'what errored was retried',
      [ofBaseline([...createCases(60, ERRORED), ...good.slice(60)], 'ERRORED'), ofBaseline(createCases(60))],
    ],
    [
      'a run that never began was retried, and one test case errored',
      [ofBaseline([], 'ERRORED'), ofBaseline([...createCases(1, ERRORED), ...good.slice(1)])],
    ],
    ['a needless retry errored', [ofBaseline(good), ofBaseline(createCases(5), 'ERRORED')]],
    ["another journey's run errored", [ofBaseline(good), ofBaseline(other, 'ERRORED')]],
    ["another journey's run is still going", [ofBaseline(good), ofBaseline(other, 'IN_PROGRESS')]],
  ])('when %s', async ([, runs]) => {
    const { review } = await startReleases([...runs, candidate(broken)]);

    expect(await review(ARGS)).toMatchObject({ decision: 'HOLD', blockingKinds: ['PASS_RATE_FELL'] });
  });

  it('when it was retried, and the candidate adds scenarios and a journey', async () => {
    const { review } = await startReleases([
      ofBaseline(createCases(5), 'ERRORED'),
      ofBaseline(createCases(50)),
      candidate([...createCases(100), ...other]),
    ]);

    expect((await review(ARGS)).decision).toBe('PASS');
  });
});
