import { Random } from '../random.ts';
import { recordResults } from '../patronus/recording.ts';
import type { Dataset, SimulatedCase, SimulatedJourney } from '../records.ts';
import { account } from './account.ts';
import { delivery } from './delivery.ts';
import { generateExperiments, generateEarlyProductionTraffic } from './other-traffic.ts';
import { refund } from './refund.ts';
import { RELEASES, type JourneyScript } from './script.ts';
import { generateTestRun } from './test-run.ts';

/**
 * The newest release moves to a smaller model, which calls a tool with a reason that it does not know.
 * When the call fails, the bot invents a restocking fee on damaged items.
 */
export const DEMO_REGRESSION = {
  journeyId: 'refund',
  stateIds: ['refund-start', 'refund-order', 'refund-damaged', 'refund-photo', 'refund-issued'],
  stateId: 'refund-photo',
  criterion: 'patronus:hallucination',
  tool: 'get_refund_terms',
  newlyFailing: 15,
  baseline: { testRunId: 'run-4', identifier: 'v1.3.0', model: 'atlas-large', passed: 26, failed: 2 },
  candidate: { testRunId: 'run-5', identifier: 'v1.4.0', model: 'atlas-mini', passed: 11, failed: 17 },
} as const;

/** The bot is rude to this customer in every second release. No other scenario flips as often at Confident. */
export const DEMO_FLAKY_SCENARIO = {
  journeyId: 'refund',
  name: 'Late return: teapot, order 50383',
  flips: 4,
} as const;

/** In every release, the bot steers some customers who are owed a return label to store credit. */
export const DEMO_HOTSPOT = {
  journeyId: 'refund',
  from: 'refund-unwanted',
  expected: 'refund-label',
  actual: 'refund-credit',
  count: 30,
} as const;

/** Over all runs. Confident misses an invented expiry date, and Patronus the label that was never offered. */
export const DEMO_DISAGREEMENTS = {
  journeyId: 'refund',
  onlyConfidentPassed: 8,
  onlyPatronusPassed: 17,
} as const;

/** No test covers the handover to an agent. */
export const DEMO_COVERAGE_GAP = {
  journeyId: 'refund',
  untestedPath: ['refund-start', 'refund-order', 'refund-late', 'refund-agent'],
  untakenEdge: { from: 'refund-late', to: 'refund-agent' },
} as const;

const SCRIPTS = [refund, delivery, account];

/** Five releases of a shop's support bot, as both vendors saw them. The same on every call. */
export function createDemoDataset(): Dataset {
  const random = new Random(1);
  const generated = SCRIPTS.map((script) => ({
    script,
    cases: RELEASES.flatMap((release) => generateTestRun(script, release, random)),
  }));

  return {
    journeys: generated.map(({ script, cases }) =>
      toJourney(
        script,
        cases.map(({ testCase }) => testCase),
      ),
    ),
    testRuns: RELEASES.map(({ testRunId, identifier, createdAt }) => ({
      id: testRunId,
      identifier,
      createdAt,
      status: 'COMPLETED',
      datasetAlias: 'support-journeys',
      summary: [
        'Some customers who are owed a return label are steered to store credit.',
        ...(testRunId === DEMO_REGRESSION.candidate.testRunId
          ? ['Damaged items are often refunded less a fee.']
          : []),
      ],
    })),
    results: recordResults([
      ...generated.flatMap(({ cases }) => cases.flatMap(({ submissions }) => submissions)),
      ...generateEarlyProductionTraffic(SCRIPTS, random),
      ...generateExperiments(refund, random),
    ]),
  };
}

function toJourney(script: JourneyScript, testCases: SimulatedCase[]): SimulatedJourney {
  return {
    id: script.id,
    name: script.name,
    description: script.description,
    states: Object.entries(script.states).map(([id, { name }]) => ({ id, name })),
    edges: script.edges.map(({ from, to, when }) => ({ from, to, when })),
    paths: script.paths.map(({ stateIds }) => [...stateIds]),
    testCases,
  };
}
