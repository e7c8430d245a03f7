import DataLoader from 'dataloader';
import { GatewayError, hasCode, quote } from '../errors.ts';
import type { Reservation } from '../memory/budget.ts';
import { estimateParsedBytes } from '../memory/size.ts';
import type { FreshnessLevels } from '../results/freshness.ts';
import { RunList, type ListedRuns } from '../runs/run-list.ts';
import type { AccountRuns } from '../runs/run-repository.ts';
import type { VendorResponse } from '../transport/call.ts';
import { yieldToEventLoop } from '../event-loop.ts';
import {
  toListing,
  type ConfidentClient,
  type Listing,
  type StoredRun,
} from '../vendors/confident/client.ts';
import { CONVERSATIONS } from '../vendors/confident/uses.ts';
import {
  metricOutcomesOf,
  type Conversation,
  type MetricOutcomes,
  type TestCase,
} from '../vendors/confident/wire.ts';
import { createKeyedLoader, settleAll } from './keyed-loader.ts';
import { REVIEW_HISTORY } from './review-memory.ts';

/** The approximate heap size of one metric outcome. */
const BYTES_PER_OUTCOME = 200;
/** A request that counts metrics over more runs than this does not retain their conversations. */
const MAX_RETAINED_RESPONSES = 8;

/** One value for each test case of a run. */
interface RunPart<Value> {
  readonly byTestCase: ReadonlyMap<string, Value | Error>;
  readonly readAt: number;
}

function toOutcomes(conversation: Conversation): MetricOutcomes | Error {
  try {
    return metricOutcomesOf(conversation);
  } catch (error) {
    return error as Error;
  }
}

/** Loads runs' listings, conversations and metric outcomes. */
export class TestRunLoaders {
  readonly list: RunList;
  /** Null for a run that has no start time in the run list or in its own response. */
  readonly listed = new DataLoader((ids: readonly string[]) => this.#loadListings(ids));
  readonly #confident: ConfidentClient;
  readonly #account: AccountRuns;
  readonly #reservation: Reservation | undefined;
  readonly #responses = new Map<string, Promise<VendorResponse<StoredRun>>>();
  readonly #conversations = this.#createPartLoader((id, isFresh) => this.#readConversations(id, isFresh));
  readonly #outcomes = {
    current: this.#createPartLoader((id, isFresh) => this.#readOutcomes(id, isFresh, 'current')),
    evidence: this.#createPartLoader((id, isFresh) => this.#readOutcomes(id, isFresh, 'evidence')),
  };
  readonly #startedAt = Date.now();
  #freshList: RunList | undefined;

  constructor(confident: ConfidentClient, account: AccountRuns, reservation?: Reservation) {
    this.#confident = confident;
    this.#account = account;
    this.#reservation = reservation;
    this.list = new RunList(confident, account);
  }

  /** Counts the test cases in the run's own response, of any journey or of none. */
  async countTestCases(id: string): Promise<number> {
    return (await this.#readCurrent(id, false, true)).value.conversations.size;
  }

  /** As `listed`, but never with the fields missing that the store omits. */
  async loadFullListing(id: string): Promise<Listing | null> {
    const listing = await this.listed.load(id);
    return listing?.isFromStore ? this.#loadUnlisted(id) : listing;
  }

  /** Returns null for a test case that is still being simulated and is not in its run yet. */
  async conversation(testCase: TestCase): Promise<Conversation | null> {
    return (await this.#conversations([testCase]))[0] ?? null;
  }

  /** One for each test case, in the same order. */
  conversations(testCases: readonly TestCase[]): Promise<(Conversation | null)[]> {
    return this.#conversations(testCases);
  }

  /** Only the verdicts and scores, which are small enough to count and store for many runs. */
  async metricOutcomes(
    testCases: readonly TestCase[],
    level: keyof FreshnessLevels = 'current',
  ): Promise<MetricOutcomes[]> {
    return (await this.#outcomes[level](testCases)).map((outcomes) => outcomes ?? []);
  }

  /** A page of the list dates 100 runs and a run's own call dates one, so pages are read while they cost fewer calls. */
  async #loadListings(ids: readonly string[]) {
    const countMissing = ({ items }: ListedRuns) => ids.filter((id) => !items.has(id)).length;
    const { items } = await this.list.readUntil((list) => list.pages > countMissing(list));
    return settleAll(ids, async (id) => items.get(id) ?? this.#loadUnlisted(id));
  }

  async #loadUnlisted(id: string): Promise<Listing | null> {
    const response = await this.#readRun(id, false, true).catch((error: unknown) => {
      if (!hasCode(error, 'NOT_FOUND')) throw error;
    });
    if (!response) return null;
    if (response.value.listed) return toListing(response.value.listed, response.fetchedAt);
    // The v1 response has no start time. The run is then further down the list, or newer than a cached page.
    this.#freshList ??= new RunList(this.#confident, this.#account, true);
    return (await this.#freshList.findNewest((listing) => listing.id === id)) ?? null;
  }

  #readRun(id: string, fresh: boolean, isRetained: boolean) {
    const key = `${String(fresh)} ${id}`;
    const response =
      this.#responses.get(key) ?? this.#confident.getTestRun(id, { fresh, transient: !isRetained });
    if (isRetained) this.#responses.set(key, response);
    return response;
  }

  /** A run that the list shows as finished must not get a response from when it was in progress. */
  async #readCurrent(id: string, fresh: boolean, isRetained: boolean) {
    let response = await this.#readRun(id, fresh, isRetained);
    const listing = this.list.known?.get(id);
    const isStale = () =>
      listing &&
      response.requestedAt < listing.seenAt &&
      response.value.status === 'IN_PROGRESS' &&
      listing.status !== 'IN_PROGRESS';
    // The first new call may be coalesced with another request's earlier one. A second cannot be.
    for (let callCount = 0; callCount < 2 && isStale(); callCount++)
      response = await this.#confident.getTestRun(id, { fresh: true, transient: !isRetained });
    return response;
  }

  async #readConversations(id: string, isFresh: boolean): Promise<RunPart<Conversation>> {
    const key = `conversations ${id}`;
    const cached = isFresh
      ? undefined
      : (this.#account.getCached(key) as (RunPart<Conversation> & { bytes: number }) | undefined);
    if (cached) {
      this.#reservation?.reserveShared(cached, cached.bytes, CONVERSATIONS);
      return cached;
    }
    const { value, requestedAt, bytes } = await this.#readCurrent(id, isFresh, true);
    const part = { byTestCase: value.conversations, readAt: requestedAt, bytes: estimateParsedBytes(bytes) };
    this.#account.setCached(key, value.status === 'COMPLETED' ? part : undefined, part.bytes);
    return part;
  }

  async #readOutcomes(
    id: string,
    isFresh: boolean,
    level: keyof FreshnessLevels,
  ): Promise<RunPart<MetricOutcomes>> {
    await yieldToEventLoop();
    const startMs = this.list.known?.get(id)?.startMs ?? Infinity;
    let part: RunPart<MetricOutcomes> | undefined = isFresh
      ? undefined
      : this.#account.readOutcomes(id, startMs, level);
    if (!part) {
      const isRetained = level === 'current' && this.#responses.size < MAX_RETAINED_RESPONSES;
      const { value, requestedAt } = await this.#readCurrent(id, isFresh, isRetained);
      const byTestCase = new Map(
        Array.from(value.conversations, ([key, conversation]) => [key, toOutcomes(conversation)]),
      );
      const isFinished = value.status === 'COMPLETED' || value.status === 'ERRORED';
      this.#account.writeOutcomes(id, requestedAt, isFinished ? byTestCase : undefined);
      part = { byTestCase, readAt: requestedAt };
    }
    const outcomeCount = part.byTestCase.size + [...part.byTestCase.values()].flat().length;
    const use = level === 'evidence' ? REVIEW_HISTORY : CONVERSATIONS;
    this.#reservation?.reserve(outcomeCount * BYTES_PER_OUTCOME, use);
    return part;
  }

  /** Creates a function that loads one value for each test case, with one call of `read` for each run. */
  #createPartLoader<Value>(read: (id: string, isFresh: boolean) => Promise<RunPart<Value>>) {
    const runs = createKeyedLoader((id: string) => read(id, false));
    const freshRuns = createKeyedLoader((id: string) => read(id, true));

    // A test case can be newer than its run's cached response, so that is read again before it counts as missing.
    const loadMissing = async (testCase: TestCase, { readAt }: RunPart<Value>) => {
      const run = readAt <= this.#startedAt ? await freshRuns.load(testCase.testRunId) : undefined;
      return run?.byTestCase.get(testCase.id) ?? assertIsGenerating(testCase);
    };

    return async (testCases: readonly TestCase[]): Promise<(Value | null)[]> => {
      // One load for each run is much faster than one for each test case.
      const ids = [...new Set(testCases.map(({ testRunId }) => testRunId))];
      const parts = new Map(await Promise.all(ids.map(async (id) => [id, await runs.load(id)] as const)));
      return Promise.all(
        testCases.map(async (testCase) => {
          const part = parts.get(testCase.testRunId) as RunPart<Value>;
          const value = part.byTestCase.get(testCase.id) ?? (await loadMissing(testCase, part));
          if (value instanceof Error) throw value;
          return value;
        }),
      );
    };
  }
}

/** Only a test case that is still being simulated may be absent from its run. */
function assertIsGenerating({ id, testRunId, status }: TestCase): null {
  if (status === 'GENERATING' || status === 'WAITING') return null;
  const message = `Confident AI's test run ${quote(testRunId)} lacks its test case ${quote(id)}. Run "evalgraph check".`;
  throw new GatewayError('NOT_FOUND', message, { vendor: 'CONFIDENT' });
}
