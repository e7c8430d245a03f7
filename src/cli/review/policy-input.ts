import type { Policy } from '../../analytics/review/policy.ts';
import { readSetting, type Settings } from '../../config.ts';
import { loadPolicy } from '../../policy/load.ts';
import type { GraphOptions } from '../graph/graph.ts';

/** Loads the local policy file for a remote gateway. A graph in this process loads the file itself. */
export const loadPolicyToSend = async (settings: Settings, { url }: GraphOptions): Promise<Policy> =>
  url === undefined ? {} : loadPolicy(readSetting(settings, 'POLICY_FILE').value);

/** Converts `policy` to the graph's `ReleasePolicy` input. */
export const toPolicyInput = ({ minimums, allowances, ...policy }: Policy) => ({
  ...policy,
  minimums: minimums?.map(({ metric, passRate }) => ({ metricName: metric, passRate })),
  allowances: allowances?.map(({ untilMs, ...allowance }) => ({
    ...allowance,
    until: untilMs === undefined ? undefined : new Date(untilMs).toISOString(),
  })),
});
