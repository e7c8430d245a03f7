import { Random } from './random.ts';
import { recordResults, type Submission } from './patronus/recording.ts';
import { createTestCase } from './records.ts';
import type { Dataset, SimulatedCase, SimulatedJourney, SimulatedResult, SimulatedRun } from './records.ts';

export * from './records.ts';

export interface DatasetOptions {
  seed?: number;
  journeys?: number;
  /** Shared by all journeys. */
  testRuns?: number;
  /** Per journey, distributed evenly over its runs and tested paths. */
  testCases?: number;
  resultsPerCase?: number;
  /** Untagged production results, recorded during the same hours as the linked ones. */
  unrelatedResults?: number;
  /** Whether linked results also name their journey. */
  journeyTag?: boolean;
  /** Adds valid edge cases: ties, backdating, nulls, loops, errored and unfinished cases. */
  awkward?: boolean;
}

const DEFAULTS: Required<DatasetOptions> = {
  seed: 1,
  journeys: 1,
  testRuns: 2,
  testCases: 20,
  resultsPerCase: 3,
  unrelatedResults: 0,
  journeyTag: false,
  awkward: false,
};

const HOUR_MS = 3_600_000;
const RUN_LENGTH_MS = 8 * HOUR_MS;
const FIRST_RUN_MS = Date.parse('2026-11-01T09:00:00Z');

const TESTED_PATHS = [
  ['start', 'identify', 'resolve', 'close'],
  ['start', 'identify', 'escalate'],
  ['start', 'answer', 'close'],
  ['start', 'escalate'],
];
const UNTESTED_PATH = ['start', 'identify', 'decline'];
const METRICS = ['Conversation Completeness', 'Role Adherence'];
const CRITERIA = ['patronus:is-helpful', 'patronus:is-polite', 'patronus:is-concise'];

/** Generates a dataset of any size. Equal `options` return equal data. */
export function generateDataset(options: DatasetOptions = {}): Dataset {
  const settings = { ...DEFAULTS, ...options };
  const random = new Random(settings.seed);

  const testRuns = generateArray(settings.testRuns, generateRun);
  const journeys = generateArray(settings.journeys, (index) => generateJourney(index, settings, random));
  const results = recordResults([
    ...journeys.flatMap((journey) => generateLinkedSubmissions(journey, settings, random)),
    ...generateArray(settings.unrelatedResults, () => generateUnrelatedSubmission(settings.testRuns, random)),
  ]);

  return { journeys, testRuns, results: settings.awkward ? addEdgeCasesToResults(results, random) : results };
}

function generateRun(index: number): SimulatedRun {
  return {
    id: `run-${index + 1}`,
    createdAt: new Date(getRunStartMs(index)).toISOString(),
    identifier: `release-${index + 1}`,
    status: 'COMPLETED',
  };
}

function generateJourney(
  index: number,
  settings: Required<DatasetOptions>,
  random: Random,
): SimulatedJourney {
  const id = `journey-${index + 1}`;
  const toStateId = (name: string) => `${id}-${name}`;
  const allPaths = [...TESTED_PATHS, UNTESTED_PATH];

  const states = [...new Set(allPaths.flat())].map((name) => ({
    id: toStateId(name),
    name: name.charAt(0).toUpperCase() + name.slice(1),
  }));
  const paths = allPaths.map((path) => path.map(toStateId));
  const edges = states.flatMap((from) =>
    states
      .filter((to) =>
        paths.some((path) => path.some((state, i) => state === from.id && path[i + 1] === to.id)),
      )
      .map((to) => ({ from: from.id, to: to.id, when: `The bot moves on to ${to.name}` })),
  );

  const testCases = generateArray(settings.testCases, (position) => {
    const run = position % settings.testRuns;
    const planned = selectCyclically(TESTED_PATHS, Math.floor(position / settings.testRuns)).map(toStateId);
    const elapsedMs = Math.ceil((RUN_LENGTH_MS * (position + 1)) / settings.testCases);
    const completed = createTestCase({
      testCaseId: `${id}-case-${String(position + 1).padStart(5, '0')}`,
      testRunId: `run-${run + 1}`,
      journeyStateIds: planned,
      journeyPath: generateActualPath(planned, random.pick(states).id, random),
      completionTime: random.drawDecimal(4, 40),
      updatedAt: new Date(getRunStartMs(run) + elapsedMs).toISOString(),
      ...generateConfidentVerdict(random),
    });
    return settings.awkward ? { ...completed, ...generateEdgeCaseFields(completed, random) } : completed;
  });

  return {
    id,
    name: `Journey ${index + 1}`,
    description: 'A generated journey.',
    states,
    edges,
    paths,
    testCases,
  };
}

function generateActualPath(planned: string[], detour: string, random: Random): string[] {
  const truncatedPath = planned.slice(0, -1);
  const divergentPaths = [truncatedPath, [...truncatedPath, detour], [...planned, detour]];
  const route = random.drawBoolean(0.2) ? random.pick(divergentPaths) : planned;
  return route.flatMap((state) => (random.drawBoolean(0.2) ? [state, state] : [state]));
}

function generateConfidentVerdict(random: Random): Pick<SimulatedCase, 'success' | 'metrics'> {
  const metrics = METRICS.map((name) => {
    const { pass, score } = generateGrade(0.9, random);
    return { name, score, threshold: 0.5, success: pass, reason: `${name} scored ${score}.` };
  });
  return { success: metrics.every((metric) => metric.success), metrics };
}

function generateEdgeCaseFields(
  { journeyPath, metrics }: SimulatedCase,
  random: Random,
): Partial<SimulatedCase> {
  if (random.drawBoolean(0.5)) return {};

  const noVerdict = { success: null, completionTime: null, metrics: [] };
  const unscored = { name: 'Turn Relevancy', score: null, threshold: 0.5, success: null };
  return random.pick<Partial<SimulatedCase>>([
    { ...noVerdict, status: 'ERRORED', journeyPath: journeyPath.slice(0, 1) },
    { ...noVerdict, status: random.pick(['GENERATING', 'WAITING']), journeyPath: journeyPath.slice(0, 1) },
    { ...noVerdict, status: 'EVALUATING' },
    { status: null },
    { journeyPath: [] },
    { journeyPath: [...journeyPath.slice(0, 2), ...journeyPath] },
    { metrics: [...metrics, { ...unscored, error: 'The evaluation model timed out.' }] },
    { metrics: [...metrics, { ...unscored, skipped: true }] },
    { metrics: [...metrics, { ...unscored, score: 0.1, success: false, flaky: true }] },
  ]);
}

function generateLinkedSubmissions(
  journey: SimulatedJourney,
  { resultsPerCase, journeyTag }: Required<DatasetOptions>,
  random: Random,
): Submission[] {
  return journey.testCases.flatMap(({ testCaseId, updatedAt, success }) =>
    generateArray(resultsPerCase, (index) => ({
      epochUs: (Date.parse(updatedAt) - resultsPerCase + index) * 1000 + random.drawInteger(0, 999),
      fields: {
        criteria: selectCyclically(CRITERIA, index),
        tags: { confident_test_case_id: testCaseId, ...(journeyTag && { confident_journey_id: journey.id }) },
        ...generatePatronusVerdict(success === false ? 0.6 : 0.95, random),
      },
    })),
  );
}

function generateUnrelatedSubmission(testRuns: number, random: Random): Submission {
  const run = random.drawInteger(0, Math.max(testRuns - 1, 0));
  return {
    epochUs: getRunStartMs(run) * 1000 + random.drawInteger(0, RUN_LENGTH_MS * 1000),
    fields: { app: 'production', criteria: random.pick(CRITERIA), ...generatePatronusVerdict(0.9, random) },
  };
}

function generatePatronusVerdict(passRate: number, random: Random): Partial<SimulatedResult> {
  const { pass, score } = generateGrade(passRate, random);
  return { pass, score_raw: score, explanation: pass ? null : 'The reply misses the criterion.' };
}

/** Changes timestamps after the ids were assigned, so that id order and time order differ. */
function addEdgeCasesToResults(results: SimulatedResult[], random: Random): SimulatedResult[] {
  const sharedTimestamps = generateArray(Math.min(results.length, 5), () => random.pick(results).created_at);
  return results.map((row, position) => ({
    ...row,
    ...(random.drawBoolean(0.2) && { created_at: results[random.drawInteger(0, position)]?.created_at }),
    ...(random.drawBoolean(0.4) && { created_at: random.pick(sharedTimestamps) }),
    ...(random.drawBoolean(0.1) && { pass: null }),
    ...(random.drawBoolean(0.1) && { score_raw: null }),
    dataset_sample_id: random.pick([
      null,
      random.drawInteger(0, 20),
      2n ** 53n + BigInt(random.drawInteger(0, 3)),
    ]),
  }));
}

function generateGrade(passRate: number, random: Random): { pass: boolean; score: number } {
  const pass = random.drawBoolean(passRate);
  return { pass, score: pass ? random.drawDecimal(0.5, 1) : random.drawDecimal(0, 0.49) };
}

function getRunStartMs(index: number): number {
  return FIRST_RUN_MS + index * 24 * HOUR_MS;
}

function generateArray<T>(length: number, createItem: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => createItem(index));
}

function selectCyclically<T>(choices: T[], index: number): T {
  return choices[index % choices.length] as T;
}
