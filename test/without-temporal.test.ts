import { expect, it } from 'vitest';
import { serveCli } from './process.ts';

it('serves timestamps, periods and reviews on a Node build without Temporal', async () => {
  const deleteTemporal = '--import=data:text/javascript,delete%20globalThis.Temporal';
  const { data } = await serveCli('demo', { NODE_OPTIONS: deleteTemporal });

  const { evaluationGroups, releaseReview } = await data(`{
    evaluationGroups(groupBy: DAY, timeZone: "Europe/Berlin", filter: { afterDatetime: "2020-01-01T00:00:00+01:00" }) { key }
    releaseReview { journeys { candidateRuns { createdAt } } }
  }`);

  expect(evaluationGroups[0].key).toMatch(/^\d{4}-\d\d-\d\d$/);
  expect(Date.parse(releaseReview.journeys[0].candidateRuns[0].createdAt)).toBeGreaterThan(0);
});
