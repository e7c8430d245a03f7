// The simulator over one large journey, behind a server that replays its replies.
import { Pool } from 'undici';
import { generateDataset } from '../../../src/simulator/dataset.ts';
import { startSimulator } from '../../../src/simulator/simulator.ts';
import { startReplayServer } from '../harness/replay-server.js';
import { expose, workerInput } from '../harness/worker.js';
import { journeyFacts } from '../simulated/facts.js';
import { addStory } from './story.js';

const dataset = generateDataset({ ...workerInput(), resultsPerCase: 10, awkward: true });
const facts = { ...addStory(dataset), ...journeyFacts(dataset.journeys[0], dataset.results) };

const simulator = new Pool((await startSimulator({ dataset, log: false })).url);

async function answer({ method, url: path, headers }, body) {
  const reply = await simulator.request({ method, path, headers, body: body || null });
  const json = await reply.body.text();
  if (reply.statusCode !== 200) throw new Error(`The simulator refused ${path}: ${json}`);
  return json;
}

const { url, takeStats } = await startReplayServer(answer);

expose({ url, facts }, { takeStats });
