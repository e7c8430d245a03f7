import { z } from 'zod';
import { passages } from '../decode.ts';
import { timestamp } from '../timestamp.ts';
import { isUnreadable, readable, tolerant } from '../unreadable.ts';
import { expectationsData, toExpectationsMetric } from './expectations.ts';

const TEST_CASE_STATUSES = ['GENERATING', 'EVALUATING', 'WAITING', 'COMPLETED', 'ERRORED'] as const;
const TEST_RUN_STATUSES = ['IN_PROGRESS', 'COMPLETED', 'ERRORED', 'CANCELLED'] as const;

/** `.` and `..` survive URL encoding, and would change the path that is called. */
export const isUsableId = (id: string) => /^(?!\.\.?$)[^\p{Cc}\p{Cs}]{1,256}$/u.test(id);

/** The vendor may add values at any time. */
function openEnum<Value extends string>(known: readonly Value[]) {
  const isKnown = (value: string): value is Value => known.includes(value as Value);
  return z.string().transform((value): Value | 'UNKNOWN' => (isKnown(value) ? value : 'UNKNOWN'));
}

const text = z.string().nullish();
const number = z.number().nullish();
const boolean = z.boolean().nullish();
const json = z.unknown().optional();
const count = z.int32().nonnegative();
const stateIds = z.array(z.string());
const orEmpty = <Item>(list: z.ZodType<Item[]>) => list.nullish().transform((items) => items ?? []);

const envelope = <Data extends z.ZodType>(data: Data) =>
  z.compile(z.object({ data, link: text, deprecated: boolean }));

export const pathResultsReply = envelope(
  z.object({
    testCases: z.array(
      z.object({
        testCaseId: z.string(),
        testRunId: z.string(),
        name: z.string(),
        journeyStateIds: stateIds,
        journeyPath: stateIds,
        status: openEnum(TEST_CASE_STATUSES).nullish(),
        success: boolean,
        ...tolerant('CONFIDENT', { completionTime: number }),
      }),
    ),
    metrics: z.array(
      z.object({
        journeyStateIds: stateIds,
        name: z.string(),
        ...tolerant('CONFIDENT', { avgScore: number }),
        passed: count,
        failed: count,
      }),
    ),
  }),
);

export const journeyListReply = envelope(
  z.object({ journeys: z.array(z.object({ id: z.string(), name: text })), totalJourneys: count }),
);

export const journeyReply = envelope(
  z.object({
    name: z.string(),
    description: text,
    states: z.array(z.object({ id: z.string(), name: z.string() })),
    edges: z.array(z.object({ fromStateId: z.string(), toStateId: z.string(), when: text })),
    paths: z.array(z.object({ stateIds })),
    pathsTruncated: boolean,
  }),
);

// The vendor's schema gives an object, and its example a string.
const runSummary = z.union([
  z.string().transform((summary) => [summary]),
  z
    .object({ summaryOverview: z.object({ summary: passages.nullish() }).nullish() })
    .transform(({ summaryOverview }) => summaryOverview?.summary),
]);

const runDetails = {
  expectationsScores: json,
  totalTests: count.nullish().catch(null),
  ...tolerant('CONFIDENT', {
    runDuration: number,
    evaluationCost: number,
    datasetAlias: text,
    summary: runSummary.nullish(),
  }),
};

export const testRunListReply = envelope(
  z.object({
    testRuns: z.array(
      z.object({
        id: z.string(),
        createdAt: timestamp,
        identifier: text,
        status: openEnum(TEST_RUN_STATUSES).nullish(),
        ...runDetails,
      }),
    ),
    totalTestRuns: count,
  }),
);

const toolCall = z.object({
  name: z.string(),
  ...tolerant('CONFIDENT', { inputParameters: json, output: json, reasoning: text }),
});

const turn = z.object({
  id: z
    .union([z.string(), z.int().transform(String)])
    .nullish()
    .catch(null),
  role: z.string(),
  ...tolerant('CONFIDENT', {
    content: text,
    retrievalContext: passages.nullish(),
    toolsCalled: z.array(toolCall).nullish(),
  }),
});

const metric = z
  .object({
    name: z.string(),
    ...tolerant('CONFIDENT', {
      score: number.default(null),
      threshold: number,
      success: boolean.default(null),
      reason: text,
      error: text,
      errorType: text,
      skipped: boolean.default(null),
      flaky: boolean.default(null),
      evaluationModel: text,
      evaluationCost: number,
    }),
  })
  .transform((result) => Object.assign(result, { error: result.error || result.errorType || null }));

const conversation = z
  .object({
    id: z.string(),
    ...tolerant('CONFIDENT', {
      scenario: text,
      expectedOutcome: text,
      userDescription: text,
      evaluationCost: number,
      additionalMetadata: json,
      turns: orEmpty(z.array(turn)),
      metricsData: orEmpty(z.array(metric)),
      expectationsData: expectationsData.nullish(),
    }),
  })
  .transform((decoded) => {
    const { metricsData, expectationsData } = decoded;
    if (expectationsData && !isUnreadable(metricsData))
      metricsData.push(toExpectationsMetric(expectationsData));
    return decoded;
  });

export const testRunReply = envelope(
  z.object({
    createdAt: timestamp.nullish().catch(null),
    identifier: text.catch(null),
    status: openEnum(TEST_RUN_STATUSES).nullish().catch(null),
    ...runDetails,
    // One with no id is dropped, so that only its own test case is reported as missing from the run.
    testCases: z
      .array(conversation.nullable().catch(null))
      .transform((all) => all.filter((each) => each !== null)),
  }),
);

type Data<Reply extends z.ZodType<{ data: unknown }>> = z.output<Reply>['data'];
type WireTestCase = Data<typeof pathResultsReply>['testCases'][number];

/** Under the names that the analytics use, and with the journey that the vendor's row leaves out. */
export const toTestCase = (journeyId: string, row: WireTestCase) => ({
  id: row.testCaseId,
  journeyId,
  testRunId: row.testRunId,
  name: row.name,
  intendedPath: row.journeyStateIds,
  actualPath: row.journeyPath,
  status: row.status ?? null,
  success: row.success ?? null,
  completionTime: row.completionTime,
});

export const toPathMetric = (row: Data<typeof pathResultsReply>['metrics'][number]) => ({
  intendedPath: row.journeyStateIds,
  name: row.name,
  averageScore: row.avgScore ?? null,
  tally: { passed: row.passed, failed: row.failed },
});

/** A conversation's metrics, for counting. It throws unless their verdicts can be read. */
export const metricOutcomesOf = (stored?: Conversation | null) =>
  readable(stored?.metricsData ?? []).map((result) => ({
    name: result.name,
    score: result.score,
    error: result.error,
    success: readable(result.success),
    skipped: readable(result.skipped),
    flaky: readable(result.flaky),
    threshold: result.threshold,
    evaluationModel: result.evaluationModel,
    evaluationCost: result.evaluationCost,
  }));

export type TestCase = Readonly<ReturnType<typeof toTestCase>>;
export type PathMetric = Readonly<ReturnType<typeof toPathMetric>>;
export type ListedJourney = Data<typeof journeyListReply>['journeys'][number];
export type JourneyGraph = Data<typeof journeyReply>;
export type ListedTestRun = Data<typeof testRunListReply>['testRuns'][number];
export type MetricOutcomes = ReturnType<typeof metricOutcomesOf>;
export type Conversation = z.output<typeof conversation>;
export type ConversationTurn = z.output<typeof turn>;
export type ConversationMetric = z.output<typeof metric>;
export type ToolCall = z.output<typeof toolCall>;
