import { expect, it } from 'vitest';
import { computeWorkerLimits } from '../../src/memory/heap.ts';
import { AgedAccount } from '../../src/simulator/aged/account.ts';
import { getVendorSettings, startVendors } from '../gateway.ts';
import { serveCli } from '../process.ts';
import { EVERY_JOURNEY } from '../transport/probes.ts';

/** Serves as if in a container of `containerMb`, whose limit Node would read from its cgroup. */
async function serveInContainer(containerMb: number, dataset, nodeOptions = '') {
  const preload = `--import=data:text/javascript,process.constrainedMemory=()=>${containerMb * 2 ** 20}`;
  const simulator = await startVendors({ dataset, log: false });
  const settings = { NODE_OPTIONS: `${preload} ${nodeOptions}`, VENDOR_TIMEOUT_MS: '200000' };
  return serveCli('serve', { ...getVendorSettings(simulator), ...settings });
}

it.each([
  [384, 96, 128],
  [512, 96, 256],
  [700, 96, undefined],
  [768, 192, undefined],
  [Infinity, 192, undefined],
])(
  'in a container of %d MB, sets the young generation to %d MB and the old to %s',
  (containerMb, young, old) => {
    expect(computeWorkerLimits(containerMb)).toEqual({
      maxYoungGenerationSizeMb: young,
      maxOldGenerationSizeMb: old,
    });
  },
);

it.each([
  [512, '--max-old-space-size=256'],
  [512, '--max-old-space-size=4096'],
  [2048, '--max-old-space-size=256 --max-semi-space-size=100'],
])(
  'budgets for an old generation of 256 MB in a container of %d MB with %s',
  async (containerMb, flags) => {
    const { query } = await serveInContainer(containerMb, new AgedAccount({ journeys: 20 }), flags);

    const { errors } = await query(EVERY_JOURNEY);

    expect(errors).toMatchObject([{ message: expect.stringContaining('92 MB of memory') }]);
  },
  240_000,
);

it('survives 16 concurrent reviews in a container of 512 MB', { timeout: 240_000 }, async () => {
  const { query, data } = await serveInContainer(512, new AgedAccount({ journeys: 16, days: 30 }));

  const responses = await Promise.all(
    Array.from({ length: 16 }, (_, index) =>
      query(`{ releaseReview(journeyIds: ["j${index}"]) { decision } }`),
    ),
  );

  expect(responses.flatMap(({ codes }) => codes).filter((code) => code !== 'OVERLOADED')).toEqual([]);
  expect(responses.filter(({ errors }) => !errors).length).toBeGreaterThan(3);
  await data('{ journeys { id } }');
});
