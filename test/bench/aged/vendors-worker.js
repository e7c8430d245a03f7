import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { startSimulator } from '../../../src/simulator/simulator.ts';
import { expose, workerInput } from '../harness/worker.js';
import { addLateResults } from './questions.js';

const { shape, ...options } = workerInput();
const account = new AgedAccount(shape);
const simulator = await startSimulator({ dataset: account, ...options });

expose(
  { url: simulator.url },
  {
    addLateResults: () => addLateResults(account),
    takeServed() {
      const { calls, bytes } = simulator.served;
      const refused = simulator.calls.filter(({ status }) => status === 429).length;
      simulator.resetCalls();
      return { calls: calls - refused, refused, bytes };
    },
  },
);
