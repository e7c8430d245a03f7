import { expect, it } from 'vitest';
import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { getVendorSettings, startVendors } from '../../gateway.ts';
import { createTempDirectory, runCli } from '../../process.ts';

it(
  'gates one journey of a year-old account in 160 calls, and in 50 with a filled DATA_DIR',
  { timeout: 120_000 },
  async () => {
    const vendors = await startVendors({
      dataset: new AgedAccount({ journeys: 10, productionPerDay: 5000 }),
    });
    const settings = { ...getVendorSettings(vendors), DATA_DIR: createTempDirectory() };
    async function countCalls() {
      const callsBefore = vendors.served.calls;
      const { stdout, stderr } = await runCli(
        ['gate', '--journey', 'j0', '--markdown', 'review.md'],
        settings,
      );
      expect({ stdout, stderr }).toEqual({
        stdout: expect.stringContaining('night-364 against'),
        stderr: '',
      });
      return vendors.served.calls - callsBefore;
    }

    const [coldCalls, warmCalls] = [await countCalls(), await countCalls()];

    expect(coldCalls).toBeLessThanOrEqual(160);
    expect(warmCalls).toBeLessThanOrEqual(50);
  },
);
