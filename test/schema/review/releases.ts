import {
  createTestCase,
  type Dataset,
  type SimulatedExpectation,
  type SimulatedResult,
} from '../../../src/simulator/dataset.ts';
import { recordResults } from '../../../src/simulator/patronus/recording.ts';
import { toTurnId, type SimulatedMetric } from '../../../src/simulator/records.ts';
import { startGateway } from '../../gateway.ts';

export interface Case {
  name?: string;
  /** Each state is one letter, and is named by that letter in upper case. */
  path?: string;
  actualPath?: string;
  status?: string;
  /** By default, it passes unless a metric fails. */
  success?: boolean | null;
  metrics?: Record<string, boolean | 'error' | 'skipped' | Partial<SimulatedMetric>>;
  completionTime?: number;
  expectations?: SimulatedExpectation[];
  /** A string lists the states at which the criterion fails, and gives it one result for each answer. */
  criteria?: Record<string, boolean | string>;
  /** Added to each of its Patronus results. */
  result?: Partial<SimulatedResult>;
  journey?: string;
}

export interface Run {
  cases: Case[];
  identifier?: string | null;
  status?: string;
  /** After the run before. By default, a day. */
  minutesLater?: number;
}

/** Scenarios `s0`, `s1` and so on, the same in every run. */
export const createCases = (count: number, fields: Case | ((index: number) => Case) = {}): Case[] =>
  Array.from({ length: count }, (_, index) => ({
    name: `s${index}`,
    ...(typeof fields === 'function' ? fields(index) : fields),
  }));

/** The first `passed` pass, and the rest fail. */
export const createPassingCases = (passed: number, count: number, changes: Case = {}) =>
  createCases(count, (index) => ({ success: index < passed, ...changes }));

export const repeat = <Item>(count: number, item: Item): Item[] => Array(count).fill(item);

export const ERRORED: Case = { status: 'ERRORED', success: null, actualPath: 'a' };

const toMetric = ([name, value]: [string, NonNullable<Case['metrics']>[string]]) => ({
  name,
  threshold: 0.5,
  score: typeof value === 'boolean' ? Number(value) : null,
  success: typeof value === 'boolean' ? value : null,
  error: value === 'error' ? 'The judge timed out.' : null,
  skipped: value === 'skipped',
  ...(typeof value === 'object' && value),
});

/** Runs come oldest first: `run-1`, labelled `v1`, and so on. Test cases are in journey `j` unless they say. */
export function buildDataset(history: (Run | Case[])[]): Dataset {
  let startMs = Date.UTC(2026, 10, 1);
  const runs = history.map((entry, index) => {
    const { minutesLater = 1440, ...run } = Array.isArray(entry) ? ({ cases: entry } as Run) : entry;
    startMs += minutesLater * 60_000;
    return { id: `run-${index + 1}`, identifier: `v${index + 1}`, status: 'COMPLETED', startMs, ...run };
  });
  const testCases = runs.flatMap((run) =>
    run.cases.map((spec, index) => ({
      journey: 'j',
      path: 'ab',
      ...spec,
      run,
      id: `${run.id}-${String(index).padStart(3, '0')}`,
    })),
  );

  const toTestCase = ({
    id,
    run,
    name,
    path,
    actualPath = path,
    status = 'COMPLETED',
    success,
    metrics = {},
    expectations,
    completionTime = 10,
  }: (typeof testCases)[number]) =>
    createTestCase({
      testCaseId: id,
      testRunId: run.id,
      name,
      journeyStateIds: [...path],
      journeyPath: [...actualPath],
      status,
      success:
        success === undefined
          ? Object.entries(metrics).every((metric) => toMetric(metric).success !== false)
          : success,
      completionTime,
      metrics: Object.entries(metrics).map(toMetric),
      expectations,
      updatedAt: new Date(run.startMs + 20_000).toISOString(),
    });

  return {
    testRuns: runs.map(({ id, identifier, status, startMs }) => ({
      id,
      identifier,
      status,
      createdAt: new Date(startMs).toISOString(),
    })),
    journeys: [...new Set(['j', ...testCases.map(({ journey }) => journey)])].map((id) => ({
      id,
      name: `Journey ${id}`,
      states: [...'abcdef'].map((state) => ({ id: state, name: state.toUpperCase() })),
      edges: [],
      paths: [],
      testCases: testCases.filter(({ journey }) => journey === id).map(toTestCase),
    })),
    results: recordResults(
      testCases.flatMap(({ id, run, path, criteria = {}, result }, index) =>
        Object.entries(criteria).flatMap(([name, value]) => {
          const verdicts =
            typeof value === 'boolean'
              ? [{ pass: value, tags: {} }]
              : [...path].map((state, step) => ({
                  pass: !value.includes(state),
                  tags: { confident_turn_id: toTurnId(id, 2 * step + 1) },
                }));
          return verdicts.map(({ pass, tags }) => ({
            epochUs: (run.startMs + 10_000) * 1000 + index,
            fields: {
              criteria: name,
              pass,
              ...result,
              tags: { confident_test_case_id: id, ...tags, ...result?.tags },
            },
          }));
        }),
      ),
    ),
  };
}

const FINDING = `kind blocking message stateIds metricName vendor adjustedPValue isCause since { identifier }
  testCases { totalCount }`;
const REVIEW = `decision findings { ${FINDING} } journeys {
  journey { id } decision findings { ${FINDING} }
  candidateRuns { testRunId } baselineRuns { testRunId } skippedRuns { testRunId }
}`;

export const buildReviewQuery = (args = '', selection = REVIEW) =>
  `{ releaseReview${args && `(${args})`} { ${selection} } }`;

const getRunIds = (runs) => runs.map(({ testRunId }) => testRunId);

/** A gateway over these runs, with short ways to ask about them. */
export async function startReleases(history: (Run | Case[])[], settings?: Record<string, string>) {
  const dataset = buildDataset(history);
  // With an API key and no linked result, NOT_LINKED would hold every review.
  const defaults = dataset.results.length === 0 ? { PATRONUS_API_KEY: '' } : {};
  const gateway = await startGateway({ dataset, settings: { ...defaults, ...settings } });

  /** The review, with its first journey's findings and runs at the top. */
  async function review(args?: string) {
    const { decision, findings, journeys } = (await gateway.data(buildReviewQuery(args))).releaseReview;
    const [first] = journeys;
    const blocking = first.findings.filter((finding) => finding.blocking);
    return {
      decision,
      journeys,
      reviewFindings: findings,
      findings: first.findings,
      blocking,
      blockingKinds: [...new Set(blocking.map(({ kind }) => kind))],
      candidateRuns: getRunIds(first.candidateRuns),
      baselineRuns: getRunIds(first.baselineRuns),
      skippedRuns: getRunIds(first.skippedRuns),
    };
  }

  /** The decision on each of the releases with these `identifiers`. */
  const listDecisions = (identifiers: string[], args = '') =>
    Array.fromAsync(identifiers, async (identifier) => {
      const query = buildReviewQuery(`candidate: { identifier: "${identifier}" } ${args}`, 'decision');
      return (await gateway.data(query)).releaseReview.decision;
    });

  const queryJourneyReview = async (selection: string, args?: string) =>
    (await gateway.data(buildReviewQuery(args, `journeys { ${selection} }`))).releaseReview.journeys[0];
  const journey = async (selection: string) =>
    (await gateway.data(`{ journey(id: "j") { ${selection} } }`)).journey;
  const verdict = async (args = 'measure: PASS_RATE') =>
    (await journey(`compare(${args}) { verdict }`)).compare.verdict;
  return { ...gateway, review, listDecisions, queryJourneyReview, journey, verdict };
}
