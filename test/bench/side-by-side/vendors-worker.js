// Both vendors, as far as one workload calls them.
import { CONFIDENT_KEY, PATRONUS_KEY } from '../../../src/simulator/simulator.ts';
import { startReplayServer } from '../harness/replay-server.js';
import { expose, workerInput } from '../harness/worker.js';
import { createSearch } from './search.js';
import { workloads } from './workloads.js';

const { dataset, latencyMs } = workloads[workerInput()];
const { journeys, results } = dataset();
const search = createSearch(results);

function answer({ url, headers }, body) {
  if (url === '/v1/evaluation-results/search' && headers['x-api-key'] === PATRONUS_KEY) return search(body);
  const [, id] = /^\/v2\/journeys\/([^/]+)\/paths$/.exec(url) ?? [];
  if (!journeys[id] || headers.confident_api_key !== CONFIDENT_KEY)
    throw new Error(`Unsupported call: ${url}`);
  const link = `https://app.confident-ai.com/project/p/journeys/${id}`;
  return JSON.stringify({ success: true, data: journeys[id], link, deprecated: false });
}

const { url, takeStats } = await startReplayServer(answer, { latencyMs });
expose({ url }, { takeStats });
