import { z } from 'zod';
import type { Account, Period } from '../account.ts';
import { Random } from '../random.ts';
import { dispatchCall, type Call, type SimulatedResponse } from '../exchange.ts';
import { instantSchema } from '../instant.ts';
import type { Dataset, SimulatedJourney, SimulatedRun } from '../records.ts';
import { toJourneyGraph, toJourneyListItem, toPathResults } from './journeys.ts';
import { toTestRunV1, toTestRunV2 } from './test-runs.ts';

const PROJECT_URL = 'https://app.confident-ai.com/project/simulated';

const pageQuerySchema = z.object({
  page: z.coerce.number().int().min(1).default(1),
  pageSize: z.coerce.number().int().min(1).max(100).default(25),
});

const boundsSchema = z.object({ start: instantSchema.optional(), end: instantSchema.optional() });
const runListQuerySchema = pageQuerySchema
  .extend(boundsSchema.shape)
  .extend({ ascending: z.stringbool().default(false) });

const windowQuerySchema = boundsSchema.refine(
  ({ start, end }) => (start === undefined || end === undefined ? start === end : start < end),
  'Give both start and end, with end after start, or neither',
);

/** `account` is that of the caller's key, and undefined when the key is unknown. */
export function handleConfidentCall(
  call: Call,
  account: Account | undefined,
  seed: number,
): SimulatedResponse {
  if (!account) return createError(401, 'Invalid API key');

  const createSuccess = (data: unknown, link?: string): SimulatedResponse => ({
    status: 200,
    json: JSON.stringify({ success: true, data, link, deprecated: account.deprecated ?? false }),
  });

  const withQuery = <Query>(schema: z.ZodType<Query>, handler: (query: Query) => SimulatedResponse) => {
    const query = schema.safeParse(call.query);
    return query.success ? handler(query.data) : createError(400, z.prettifyError(query.error));
  };

  const withJourney =
    (handler: (journey: SimulatedJourney, link: string) => SimulatedResponse) => (id: string) => {
      const journey = account.journeys.find((candidate) => candidate.id === id);
      const link = `${PROJECT_URL}/journeys/${encodeURIComponent(id)}`;
      return journey ? handler(journey, link) : createError(404, 'Journey not found');
    };

  const withTestRun = (serialize: (run: SimulatedRun, dataset: Dataset) => unknown) => (id: string) => {
    const run = account.testRuns.find((candidate) => candidate.id === id);
    return run
      ? createSuccess(serialize(run, account.getRunDataset(run)))
      : createError(404, 'Test run not found');
  };

  const listTestRuns = () =>
    withQuery(runListQuerySchema, ({ start, end, ascending, ...page }) => {
      const period = toPeriod({ start, end });
      const listed = account.testRuns
        .filter(({ createdAt }) => isWithin(createdAt, period))
        .sort((a, b) => (Date.parse(a.createdAt) - Date.parse(b.createdAt)) * (ascending ? 1 : -1));
      const testRuns = slicePage(listed, page).map((run) => account.getRunListItem(run));
      return createSuccess({ testRuns, totalTestRuns: listed.length, ...page });
    });

  const response = dispatchCall(call, {
    'GET /v2/journeys': () =>
      withQuery(pageQuerySchema, (page) => {
        const journeys = slicePage(account.journeys, page).map(toJourneyListItem);
        return createSuccess({ journeys, totalJourneys: account.journeys.length, ...page });
      }),

    'GET /v2/journeys/{id}': withJourney((journey, link) => createSuccess(toJourneyGraph(journey), link)),

    'GET /v2/journeys/{id}/paths': withJourney((journey, link) =>
      withQuery(windowQuerySchema, (window) => {
        const period = toPeriod(window);
        const testCases = account
          .listTestCasesNear(journey, period)
          .filter(({ updatedAt }) => isWithin(updatedAt, period));
        return createSuccess(toPathResults(testCases, new Random(seed)), link);
      }),
    ),

    'GET /v1/test-runs': listTestRuns,
    'GET /v2/test-runs': listTestRuns,
    'GET /v1/test-runs/{id}': withTestRun(toTestRunV1),
    'GET /v2/test-runs/{id}': withTestRun(toTestRunV2),
  });
  return response ?? createError(404, 'Not found');
}

function createError(status: number, error: string): SimulatedResponse {
  return { status, json: JSON.stringify({ success: false, error, deprecated: false }) };
}

function slicePage<T>(items: T[], { page, pageSize }: z.output<typeof pageQuerySchema>): T[] {
  return items.slice((page - 1) * pageSize, page * pageSize);
}

/** Confident stores times to the millisecond, so a finer bound is rounded inwards. */
function toPeriod({ start, end }: z.output<typeof boundsSchema>): Period {
  return {
    startMs: start === undefined ? -Infinity : Number((start + 999_999n) / 1_000_000n),
    endMs: end === undefined ? Infinity : Number(end / 1_000_000n),
  };
}

/** A malformed time is in every period, so that a test can insert one and check how the client handles it. */
function isWithin(timestamp: string, { startMs, endMs }: Period): boolean {
  const timeMs = Date.parse(timestamp);
  return !(timeMs < startMs || timeMs > endMs);
}
