import { mergePolicies } from '../../analytics/review/policy.ts';
import type { Settings } from '../../config.ts';
import { toList, toText } from '../arguments.ts';
import { assertNoEmptySettings } from '../graph/empty-settings.ts';
import { toEndpoint } from '../graph/endpoint.ts';
import { withGraph, type GraphOptions } from '../graph/graph.ts';
import { showProgress, toJson } from '../printing.ts';
import { writeReport, type ReportPaths } from '../report/files.ts';
import { addDetails } from '../review/details.ts';
import { loadPolicyToSend } from '../review/policy-input.ts';
import { readReview, toReviewVariables, type Decision } from '../review/review.ts';
import { toMilliseconds } from '../time.ts';
import { toJunit } from './junit.ts';
import { toMarkdown } from './markdown.ts';
import { createPageUrl, type GateReport } from './page-link.ts';
import { toOptionsPolicy, type PolicyOptions } from './policy-options.ts';
import { toTerminal } from './terminal.ts';
import { waitForReview } from './wait.ts';

export interface GateOptions extends GraphOptions, PolicyOptions, ReportPaths {
  journey?: string[];
  run?: string;
  baseline?: string;
  wait?: string;
  pageUrl?: string;
  json?: boolean;
}

/** The exit code 2 is for any thrown error. */
const EXIT_CODES: Record<Decision, number> = { PASS: 0, HOLD: 1, PENDING: 3 };

async function readReport(settings: Settings, options: GateOptions): Promise<GateReport> {
  const timeoutMs = options.wait === undefined ? 0 : toMilliseconds('--wait', options.wait);
  assertNoEmptySettings(settings, options);
  const pageAddress = options.pageUrl ?? options.url;
  const pageEndpoint =
    pageAddress === undefined
      ? undefined
      : toEndpoint(options.pageUrl === undefined ? '--url' : '--page-url', pageAddress);
  const variables = toReviewVariables({
    journeyIds: toList('--journey', options.journey),
    run: toText('--run', options.run),
    baseline: toText('--baseline', options.baseline),
    policy: mergePolicies(await loadPolicyToSend(settings, { url: pageAddress }), toOptionsPolicy(options)),
  });

  // Polls may be cached, so a server's long TTL or shared cache would delay the end of the wait.
  return withGraph({ ...settings, REDIS_URL: '', CACHE_TTL_SECONDS: '' }, options, async (graph) => {
    showProgress('Reading the runs');
    const review = await waitForReview(
      (noCache) => readReview(graph, variables, { noCache, withResultCounts: timeoutMs > 0 }),
      timeoutMs,
    );
    showProgress('Reading what changed');
    const report = await addDetails(graph, review, variables, { withMaps: options.markdown !== undefined });
    return { ...report, pageUrl: pageEndpoint ? createPageUrl(pageEndpoint, variables, report) : null };
  }).finally(() => showProgress(''));
}

/** Reports the review, and returns the exit code for its decision. */
export async function runGate(settings: Settings, options: GateOptions): Promise<number> {
  const report = await readReport(settings, options);
  await writeReport(options, 'markdown', () => toMarkdown(report));
  await writeReport(options, 'junit', () => toJunit(report));
  console.log(options.json ? toJson(report, 2) : toTerminal(report));
  return EXIT_CODES[report.decision];
}
