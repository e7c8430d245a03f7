import { pluralize } from '../format.ts';
import { quote, ignoreGatewayError } from '../errors.ts';
import type { Context } from '../domain/context.ts';
import type { Report } from '../loaders/journeys.ts';
import { MAX_PAGE_SIZE, type Search } from '../vendors/patronus/search.ts';
import { getDurationSeconds } from '../vendors/patronus/duration.ts';
import type { EvaluationResult } from '../vendors/patronus/wire.ts';
import { isUnreadable } from '../vendors/unreadable.ts';
import { runCheck, type OnResult } from './check-result.ts';

const MAX_TAGS_SHOWN = 20;

/** The sample that shows whether linking works. It bounds the calls in a busy account. */
const MAX_SAMPLE_SIZE = 200;
const RECENT_RUN_COUNT = 3;

const loadNewestResults = ({ evaluations }: Context, search: Search) =>
  evaluations.page({ search, order: { by: 'created_at', direction: -1 }, first: MAX_PAGE_SIZE - 10 });

function listUndecodableFields(result: EvaluationResult): string[] {
  const fields = {
    ...result,
    evaluation_duration: getDurationSeconds(result, 'evaluation_duration'),
    explanation_duration: getDurationSeconds(result, 'explanation_duration'),
  };
  return Object.entries(fields).flatMap(([name, value]) => (isUnreadable(value) ? [name] : []));
}

function reportUndecodableFields(onResult: OnResult, results: readonly EvaluationResult[]) {
  const example = results.find((result) => listUndecodableFields(result).length > 0);
  if (!example) return;
  const names = [...new Set(results.flatMap(listUndecodableFields))].join(', ');
  onResult({
    status: 'failed',
    subject: 'Results of the search',
    detail: `VENDOR_BAD_RESPONSE for queries that need ${names}, which cannot be read in some, such as result ${example.id}. Check what the app sends.`,
  });
}

/** Checks each Patronus endpoint, and returns the account's newest results. */
export async function checkPatronus(context: Context, onResult: OnResult) {
  const page = await runCheck(
    onResult,
    'POST /v1/evaluation-results/search',
    () => loadNewestResults(context, {}),
    ({ results, hasMore }) => `${hasMore ? 'more than ' : ''}${pluralize(results.length, 'result')}`,
  );
  reportUndecodableFields(onResult, page?.results ?? []);
  const subject = 'GET /v1/evaluation-results/{id}';
  const id = page?.results[0]?.id;
  if (id === undefined) onResult({ status: 'skipped', subject, detail: 'it needs a result' });
  else
    await runCheck(
      onResult,
      subject,
      () => context.evaluations.byId.load(BigInt(id)),
      (result) => `result ${result.id}`,
    );
  return page?.results;
}

function explainMissingLinks({ link }: Context, newest: readonly EvaluationResult[]): string {
  if (newest.length === 0) return 'Patronus holds no results for this key.';
  const tagged = newest.filter((result) => link.testCaseIdOf(result) !== undefined);
  if (tagged.length > 0 && !tagged.some(link.isInScope))
    return 'Some results carry that tag, but LINK_SCOPE leaves them out.';
  if (tagged.length > 0)
    return "Some results carry that tag, but none with the id of one of this journey's test cases.";
  const keys = [...new Set(newest.flatMap(({ tags }) => Object.keys(tags ?? {})))].sort();
  if (keys.length === 0) return 'The newest results carry no tags at all.';
  return `Tags on the newest results: ${keys.slice(0, MAX_TAGS_SHOWN).map(quote).join(', ')}. If one of them holds that id, set LINK_TAG to it.`;
}

async function checkLinkScope(context: Context, onResult: OnResult, linked: readonly EvaluationResult[]) {
  const { link } = context;
  // A failure here was reported with the search itself, or with the join.
  const page = await loadNewestResults(context, link.inScope({}) ?? {}).catch(ignoreGatewayError);
  if (!page) return;
  const { results, hasMore } = page;
  const others = results.filter((result) => link.testCaseIdOf(result) === undefined);
  if (!hasMore || others.length * 2 < results.length) return;
  const [app, ...moreApps] = new Set(linked.map((result) => result.app));
  const isOwnApp = app && moreApps.length === 0 && !others.some((result) => result.app === app);
  const scope = JSON.stringify(isOwnApp ? { app } : { tags: { source: 'confident' } });
  const hint = isOwnApp ? `Set LINK_SCOPE=${scope}` : `Tag simulated traffic, and set LINK_SCOPE=${scope}`;
  onResult({
    status: 'warning',
    subject: 'Busy account',
    detail: `most results belong to no test case, so a join takes a call for each case. ${hint}`,
  });
}

/** In a long history, only the recent runs show whether the app is tagging its results now. */
async function loadRecentTestCases({ project }: Context, { journeyId, testCases }: Report) {
  if (testCases.length <= MAX_SAMPLE_SIZE) return testCases;
  // A failure of the list of runs was reported with its endpoint.
  const runs = await project
    .getJourney(journeyId)
    .runs.listNewest(RECENT_RUN_COUNT)
    .catch(ignoreGatewayError);
  return runs?.length ? runs.flatMap((run) => run.testCases) : testCases;
}

export async function checkJoin(
  context: Context,
  onResult: OnResult,
  report: Report,
  newest: readonly EvaluationResult[],
) {
  const recent = await loadRecentTestCases(context, report);
  const step = Math.ceil(recent.length / MAX_SAMPLE_SIZE);
  const sample = recent.filter((_testCase, index) => index % step === 0);
  const noun = sample.length < report.testCases.length ? 'sampled test case' : 'test case';
  const search = {};
  const lists = await runCheck(
    onResult,
    'The join',
    () => Promise.all(sample.map((testCase) => context.evaluations.ofTestCase(testCase, search))),
    (found) =>
      `${found.filter(({ length }) => length > 0).length.toLocaleString('en')} of ${pluralize(sample.length, noun)} linked`,
  );
  if (!lists) return;
  const linked = lists.flat();
  if (linked.length === 0) {
    const hint = `Tag each Patronus result with ${quote(context.link.tag)}, set to the testCaseId that Confident sends your app.`;
    onResult({
      status: 'failed',
      subject: 'No test case is linked',
      detail: `${hint} ${explainMissingLinks(context, newest)}`,
    });
  } else if (linked.every(({ pass }) => pass === false)) {
    const detail =
      'if the app sends capture: fails-only, passes are not stored and every pass rate reads 0%. Send capture: all.';
    onResult({ status: 'warning', subject: 'Every linked result failed', detail });
  }
  await checkLinkScope(context, onResult, linked);
}
