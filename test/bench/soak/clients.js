import assert from 'node:assert/strict';
import { AgedAccount } from '../../../src/simulator/aged/account.ts';
import { Random } from '../../../src/simulator/random.ts';
import { questions as agedQuestions } from '../aged/questions.js';
import { answerOf, connectTo, dataOf, encode, post } from '../harness/client.js';
import { questions } from '../simulated/questions.js';
import { judge } from './judge.js';

const CLIENTS = 64;
/** Each question of the aged account can read tens of MB, so more would only measure the simulator. */
const AGED_CLIENTS = 4;
const MAX_REQUESTS = 50_000_000;
const PROBLEMS_SHOWN = 10;

/** Asks every question while the vendors are well, and checks each answer against the dataset. */
export async function learnAnswers(gateway, { journeys, aged }) {
  const client = connectTo(gateway.url);
  async function learn(name, { query, variables, check }, headers) {
    const body = encode(query, variables);
    const expected = dataOf(await post(client, body, headers));
    check(expected);
    return { name, body, headers, expected };
  }

  const probes = { awkward: [], aged: [] };
  for (const facts of journeys) {
    for (const [name, question] of Object.entries(questions))
      probes.awkward.push(await learn(`${name} of ${facts.id}`, question(facts)));
  }
  const account = new AgedAccount(aged.shape);
  const keys = { 'x-confident-api-key': aged.key, 'x-patronus-api-key': aged.key };
  for (const [name, question] of Object.entries(agedQuestions).filter(([, { shape }]) => !shape)) {
    const [query, read] = question.evalgraph(account);
    const check = (data) => assert.deepEqual(read(data), question.expected(account));
    probes.aged.push(await learn(name, { query, check }, keys));
  }
  await client.close();
  return probes;
}

/** Each client asks until it is refused a connection, which only a gateway that is stopping may do. */
export function startClients(gateway, probes, seed) {
  const random = new Random(seed);
  const tally = { right: 0, withVendorErrors: 0, wrong: 0, lost: 0, answeredInDrain: 0, notAccepted: 0 };
  const agedTally = { answers: 0, right: 0 };
  const codes = {};
  const latencies = [];
  let isDraining = false;

  function note(kind, probe, error) {
    if (++tally[kind] <= PROBLEMS_SHOWN) console.error(`${kind}: ${probe.name}: ${error.message}`);
  }

  function record(probe, reply) {
    if (reply.error) return note('lost', probe, reply.error);
    latencies.push(reply.ms);
    if (isDraining) tally.answeredInDrain++;
    try {
      const found = judge(answerOf(reply), probe.expected);
      tally[found.length > 0 ? 'withVendorErrors' : 'right']++;
      if (probe.headers) agedTally.answers++;
      if (probe.headers && found.length === 0) agedTally.right++;
      for (const code of found) codes[code] = (codes[code] ?? 0) + 1;
    } catch (error) {
      note('wrong', probe, error);
    }
  }

  async function run(_, index) {
    const isAged = index < AGED_CLIENTS;
    const client = connectTo(gateway.url);
    while (gateway.isRunning() && latencies.length < MAX_REQUESTS) {
      const probe = random.pick(isAged ? probes.aged : probes.awkward);
      // Some skip the cache, or the vendors would hardly be called.
      const headers = {
        ...probe.headers,
        ...(random.drawBoolean(isAged ? 0.1 : 0.5) && { 'cache-control': 'no-cache' }),
      };
      const reply = await post(client, probe.body, headers);
      if (isDraining && reply.error?.code === 'ECONNREFUSED') {
        tally.notAccepted++;
        break;
      }
      record(probe, reply);
    }
    await client.close();
  }

  const running = Promise.all(Array.from({ length: CLIENTS }, run));
  return {
    tally,
    agedTally,
    /** Sends SIGTERM with the load still on. */
    async drain() {
      isDraining = true;
      const startedAt = performance.now();
      const exit = await gateway.stop();
      const drainMs = performance.now() - startedAt;
      await running;
      return { exit, drainMs, codes, latencies };
    },
  };
}
