import { pluralize } from '../format.ts';
import { quote } from '../errors.ts';
import type { Context } from '../domain/context.ts';
import type { Report } from '../loaders/journeys.ts';
import { readable } from '../vendors/unreadable.ts';
import { runCheck, type OnResult } from './check-result.ts';
import { checkExpectations } from './expectations.ts';

const MAX_JOURNEYS_TRIED = 10;

async function loadFirstTestedJourney(
  { journeys }: Context,
  journeyId: string,
  fallbackIds: readonly string[],
): Promise<Report> {
  let report = await journeys.reports.load({ journeyId });
  for (const fallbackId of fallbackIds) {
    if (report.testCases.length === 0) report = await journeys.reports.load({ journeyId: fallbackId });
  }
  return report;
}

/** Checks each Confident endpoint with one journey, and returns that journey's path results. */
export async function checkConfident(
  context: Context,
  onResult: OnResult,
  requestedJourneyId?: string,
): Promise<Report | undefined> {
  const { journeys, testRuns } = context;
  const skip = (subject: string, detail: string) => onResult({ status: 'skipped', subject, detail });

  const listed = await runCheck(
    onResult,
    'GET /v2/journeys',
    () => journeys.list(),
    ({ length }) => pluralize(length, 'journey'),
  );
  const [journeyId, ...fallbackIds] = requestedJourneyId
    ? [requestedJourneyId]
    : (listed ?? []).slice(0, MAX_JOURNEYS_TRIED).map(({ id }) => id);
  if (journeyId === undefined) {
    skip('The other Confident endpoints', 'they need a journey. Name one: evalgraph check <journeyId>');
    return undefined;
  }

  const report = await runCheck(
    onResult,
    'GET /v2/journeys/{id}/paths',
    () => loadFirstTestedJourney(context, journeyId, fallbackIds),
    (found) => `${pluralize(found.testCases.length, 'test case')} in journey ${quote(found.journeyId)}`,
  );
  await runCheck(
    onResult,
    'GET /v2/journeys/{id}',
    () => journeys.graphs.load(report?.journeyId ?? journeyId),
    ({ name, states }) => `${quote(name)} has ${pluralize(states.length, 'state')}`,
  );

  const testCase = report?.testCases.find(({ status }) => status === 'COMPLETED') ?? report?.testCases[0];
  if (!testCase) {
    skip('The test run endpoints', 'they need a journey that has been tested');
    return report;
  }
  const run = `test run ${quote(testCase.testRunId)}`;
  await runCheck(
    onResult,
    'GET /v2/test-runs (or v1)',
    () => testRuns.listed.load(testCase.testRunId),
    (found) => (found ? `lists ${run}` : `answers, but does not list ${run}, so runs must be named by id`),
  );
  const conversation = await runCheck(
    onResult,
    'GET /v2/test-runs/{id} (or v1)',
    () => testRuns.conversation(testCase),
    (found) => `${run} holds a conversation of ${pluralize(readable(found?.turns)?.length ?? 0, 'turn')}`,
  );
  if (report && conversation)
    await checkExpectations(context, onResult, report.testCases, testCase.testRunId);
  return report;
}
