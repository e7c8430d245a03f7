import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { startGateway } from '../../gateway.ts';
import { createTempDirectory } from '../../process.ts';
import { createProject, FAILED, poolWithPrevious } from '../../web/projects.ts';

it('pools the whole mainline releases that began in a window, without retries and cancelled runs', async () => {
  const runChanges = { 3: poolWithPrevious(3), 4: { status: 'CANCELLED' }, 5: { identifier: 'branch' } };
  const dataset = createProject({
    runs: 7,
    changeRun: (run) => runChanges[run],
    change: ({ run }) => run === 2 && FAILED,
  });
  const policyPath = join(createTempDirectory(), 'evalgraph.yaml');
  writeFileSync(policyPath, 'mainline: v*');
  const { data } = await startGateway({ dataset, settings: { POLICY_FILE: policyPath } });
  // It ends after run 6 began, and before its test cases were updated.
  const window = '{ start: "2026-11-02T00:00:00Z", end: "2026-11-06T09:00:10Z" }';

  const { journey } = await data(`{
    journey(id: "shop") {
      releasePool(window: ${window}) {
        id
        releases { identifier }
        outcomes { passRate { passed failed } }
        paths { outcomes { total } }
        evaluationSummary { linked }
      }
      results(window: ${window}) { id }
    }
  }`);

  expect(journey.releasePool).toMatchObject({
    releases: [{ identifier: 'v6' }, { identifier: 'v2' }],
    outcomes: { passRate: { passed: 10, failed: 10 } },
    paths: [{ outcomes: { total: 20 } }],
    evaluationSummary: { linked: 20 },
  });
  expect(journey.releasePool.id).not.toBe(journey.results.id);
});
