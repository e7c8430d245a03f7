import pRetry from 'p-retry';
import { createBackend } from '../app.ts';
import { parseLocalConfig, SettingsError, type Settings } from '../config.ts';
import { pluralize } from '../format.ts';
import { GatewayError, isOutage } from '../errors.ts';
import { formatInstant, type Instant } from '../instant.ts';
import { createLogger } from '../telemetry/logger.ts';
import { CommandError } from './command-error.ts';
import { ResponseError } from './graph/errors.ts';
import { withGraph } from './graph/graph.ts';
import { printError, showProgress } from './printing.ts';
import { toInstant } from './time.ts';

export interface SyncOptions {
  since: string;
  full?: boolean;
}

/** The review reads, and so stores, the finished runs that the next one will need. */
const REVIEW_QUERY =
  'query SyncRuns($journeyIds: [ID!]) { releaseReview(journeyIds: $journeyIds) { decision } }';
const JOURNEYS_QUERY = 'query SyncJourneys { journeys { id } }';
/** How often progress is printed when standard error is not a terminal, as in CI. */
const PROGRESS_INTERVAL_MS = 10_000;

const formatMinute = (instant: Instant) => `${formatInstant(instant).slice(0, 16).replace('T', ' ')} UTC`;

/** Fills `DATA_DIR`. Each page is stored as it arrives, so a sync that is killed resumes where it stopped. */
export async function runSync(settings: Settings, options: SyncOptions): Promise<void> {
  const from = toInstant('--since', options.since);
  // A sync is useless without the store's freshness rules, whatever a server on the same settings caches.
  const ownSettings = {
    ...settings,
    REDIS_URL: '',
    CACHE_TTL_SECONDS: '',
    CACHE_SETTLED_SECONDS: '',
    CACHE_MAX_MB: '',
  };
  const config = parseLocalConfig(ownSettings);
  if (config.DATA_DIR === undefined)
    throw new SettingsError('Set DATA_DIR to the directory that sync should fill.');
  if (from > BigInt(Date.now()) * 1_000_000n) throw new CommandError('--since is in the future.');

  const isFull = options.full ?? false;
  const backend = await createBackend({ ...config, MAX_VENDOR_CALLS: Infinity }, createLogger('silent'));
  const controller = new AbortController();
  try {
    const loaders = backend.createContext({ fresh: false, waitsForQuota: true }, controller);
    if (config.PATRONUS_API_KEY) await syncResults(loaders, from, isFull);
    if (isFull) loaders.runs.clearStore();
    if (config.CONFIDENT_API_KEY) await syncRuns(ownSettings);
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    throw new CommandError(`${error.message}\nWhat was stored is kept, and the next sync resumes from it.`);
  } finally {
    showProgress('');
    controller.abort();
    await backend.close();
  }
}

type Context = ReturnType<Awaited<ReturnType<typeof createBackend>>['createContext']>;

async function syncResults({ evaluations, freshness }: Context, from: Instant, isFull: boolean) {
  let [fetchedCount, printedAt] = [0, Date.now()];
  function onProgress(rowCount: number) {
    const progress = `Read ${pluralize((fetchedCount += rowCount), 'Patronus result')} so far`;
    showProgress(progress);
    if (process.stderr.isTTY || Date.now() - printedAt < PROGRESS_INTERVAL_MS) return;
    printedAt = Date.now();
    printError(progress);
  }

  showProgress('Checking the store');
  const completeFrom = await pRetry(
    () => evaluations.repository.fill({ from, isFull, freshness: freshness.current, onProgress }),
    { retries: 5, shouldRetry: ({ error }) => isOutage(error) },
  );
  if (completeFrom === undefined)
    throw new CommandError(
      "This account's result ids do not follow their times, so a store of it cannot be kept current.",
    );
  showProgress('');
  console.log(
    `Read ${pluralize(fetchedCount, 'Patronus result')}. The store is complete since ${formatMinute(completeFrom)}.`,
  );
  if (completeFrom > from) printError('Older results were evicted. Raise STORE_MAX_MB to keep them.');
}

async function syncRuns(settings: Settings) {
  showProgress('Reading the runs');
  const { errors = [] } = await withGraph(settings, {}, async (graph) => {
    const project = await graph.query({ query: REVIEW_QUERY });
    if (!project.errors?.some(({ extensions }) => extensions?.code === 'LIMIT_EXCEEDED')) return project;

    // The project is too large for one request, so each journey gets its own.
    const listed = await graph.query({ query: JOURNEYS_QUERY });
    const journeyErrors = [...(listed.errors ?? [])];
    const data = listed.data as { journeys: { id: string }[] | null } | null | undefined;
    for (const { id } of data?.journeys ?? []) {
      const review = await graph.query({ query: REVIEW_QUERY, variables: { journeyIds: [id] } });
      journeyErrors.push(...(review.errors ?? []));
    }
    return { errors: journeyErrors };
  });
  const failures = errors.filter(({ extensions }) => extensions?.code !== 'NOT_FOUND');
  if (failures.length > 0) throw new ResponseError(failures);
  showProgress('');
  console.log('Stored the Confident runs that the next review needs.');
}
