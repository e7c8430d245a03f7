// The simulator over two accounts, one awkward and one a year old. Once faults are started, they strike
// a tenth of its calls, and a rate limit comes and goes.
import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { Random } from '../../../src/simulator/random.ts';
import { generateDataset } from '../../../src/simulator/dataset.ts';
import { startSimulator } from '../../../src/simulator/simulator.ts';
import { ACCOUNT } from '../aged/questions.js';
import { expose, workerInput } from '../harness/worker.js';
import { journeyFacts } from '../simulated/facts.js';
import { FAULTS, RATE_LIMIT } from './faults.js';

const FAULT_SHARE = 0.1;

const { seed } = workerInput();
const dataset = generateDataset({ seed, journeys: 8, testCases: 60, unrelatedResults: 1_000, awkward: true });
const aged = { key: 'aged', shape: { ...ACCOUNT, seed, nowMs: Date.now() } };
const simulator = await startSimulator({ dataset, accounts: { [aged.key]: new AgedAccount(aged.shape) } });

const random = new Random(seed);
const lottery = FAULTS.flatMap(({ weight, fault }) => Array(weight).fill(fault));
const drawn = new WeakMap();

function faultOf(call) {
  if (!drawn.has(call)) drawn.set(call, random.drawBoolean(FAULT_SHARE) ? random.pick(lottery) : undefined);
  return drawn.get(call);
}

function startFaults() {
  simulator.resetCalls();
  for (const { fault } of FAULTS) simulator.fail(fault, { when: (call) => faultOf(call) === fault });
  setInterval(() => {
    simulator.setRateLimit({ calls: RATE_LIMIT.callsPerSecond, retryAfter: random.drawBoolean(0.5) });
    setTimeout(() => simulator.setRateLimit(), RATE_LIMIT.lastsMs);
  }, RATE_LIMIT.everyMs);
}

function takeStats() {
  const { calls } = simulator;
  const count = (test) => calls.filter(test).length;
  const stats = {
    calls: calls.length,
    faults: count((call) => drawn.get(call)),
    refused: count(({ status }) => status === 429),
  };
  simulator.resetCalls();
  return stats;
}

const journeys = dataset.journeys.map((journey) => journeyFacts(journey, dataset.results));
expose({ url: simulator.url, journeys, aged }, { startFaults, takeStats });
