import { describe, expect, it } from 'vitest';
import { startGateway } from '../../gateway.ts';
import {
  createCases,
  buildDataset,
  createPassingCases,
  buildReviewQuery,
} from '../../schema/review/releases.ts';

const dataset = buildDataset([createPassingCases(30, 30), createPassingCases(10, 30)]);

describe.each([404, 405, 410])('when a retired version of the test run endpoints returns %i', (status) => {
  it.each(['/v1/test-runs', '/v2/test-runs'])('reviews a release without %s', async (path) => {
    const gateway = await startGateway({ dataset });
    gateway.simulator.fail({ status }, { path });

    const { releaseReview } = await gateway.data(buildReviewQuery('', 'decision'));
    const unknownRun = await gateway.query('{ journey(id: "j") { testRun(id: "other") { status } } }');

    expect(releaseReview.decision).toBe('HOLD');
    expect(unknownRun.codes).toEqual(['NOT_FOUND']);
  });

  it('names the retirement when neither version is served', async () => {
    const gateway = await startGateway({ dataset });
    gateway.simulator.fail({ status }, { path: /test-runs/ });

    const { errors } = await gateway.query(buildReviewQuery('', 'decision'));

    expect(errors[0].message).toContain(`${status} to GET /v2/test-runs. The endpoint may have been retired`);
  });
});

it('requests a missing v2 list once, however many pages are read', async () => {
  const gateway = await startGateway({ dataset: buildDataset(Array(120).fill(createCases(1))) });
  gateway.simulator.fail({ status: 404 }, { path: '/v2/test-runs' });

  const { journey } = await gateway.data('{ journey(id: "j") { testRun(identifier: "v1") { testRunId } } }');

  expect(journey.testRun.testRunId).toBe('run-1');
  expect(gateway.simulator.calls.filter(({ path }) => path === '/v2/test-runs')).toHaveLength(1);
});
