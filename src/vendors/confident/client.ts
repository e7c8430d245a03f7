import type { z } from 'zod';
import { createBadResponseError, GatewayError, hasCode, quote } from '../../errors.ts';
import { compareText } from '../../text-order.ts';
import type { Channel, VendorResponse, VendorRequest } from '../../transport/call.ts';
import { EndpointGoneError } from '../../transport/errors.ts';
import { parseJson, parseShape } from '../decode.ts';
import { readPages, type PartialList } from './listing.ts';
import { CONVERSATIONS, TEST_CASES } from './uses.ts';
import * as wire from './wire.ts';

const PAGE_SIZE = 100;

/** Both ends are inclusive, as RFC 3339 text. */
export interface Window {
  readonly start: string;
  readonly end: string;
}

// Confident wants both ends or neither. An open one is fixed, not "now", so that replies can be shared.
export const ALL_TIME: Window = { start: '1970-01-01T00:00:00.000000Z', end: '2999-12-31T23:59:59.000000Z' };

export const windowOf = (startMs: number, endMs?: number): Window => ({
  start: new Date(startMs).toISOString(),
  end: endMs === undefined ? ALL_TIME.end : new Date(endMs).toISOString(),
});

/** What Confident says about a run as a whole. Times are in milliseconds since 1970. */
export type Listing = wire.ListedTestRun & {
  readonly startMs: number;
  readonly seenAt: number;
  /** Whether its test cases have expectations, which path results may not count. */
  readonly hasExpectations: boolean;
  /** Whether it was restored from the store, which omits its summary, cost, dataset and test case count. */
  readonly isFromStore?: boolean;
};

export const toListing = (run: wire.ListedTestRun, seenAt: number): Listing => ({
  startMs: Number(run.createdAt.instant / 1_000_000n),
  seenAt,
  // The shape of `expectationsScores` is not documented, so only its presence is used.
  hasExpectations: Object.keys(run.expectationsScores ?? {}).length > 0,
  ...run,
});

/** A run's own reply. */
export interface StoredRun {
  /** Only v2 dates the run. */
  readonly listed: wire.ListedTestRun | undefined;
  readonly status: wire.ListedTestRun['status'];
  /** By test case id. */
  readonly conversations: ReadonlyMap<string, wire.Conversation>;
}

/** Confident's answer for one journey, in a fixed order so that the vendor's own order changes nothing. */
export interface PathResults {
  readonly testCases: readonly wire.TestCase[];
  readonly metrics: readonly wire.PathMetric[];
  readonly link: string | null;
  readonly deprecated: boolean;
}

export type ReadOptions = Pick<VendorRequest<unknown>, 'fresh' | 'transient'>;

interface Get<Data, Value> extends Omit<VendorRequest<Value>, 'decode'> {
  shape: z.ZodType<{ data: Data; link?: string | null; deprecated?: boolean | null }>;
  read: (data: Data, envelope: { link?: string | null; deprecated?: boolean | null }) => Value;
}

const compareMetrics = (a: wire.PathMetric, b: wire.PathMetric) =>
  compareText(a.name, b.name) || compareText(a.intendedPath.join('\n'), b.intendedPath.join('\n'));

const toQuery = (window: Window) => String(new URLSearchParams({ ...window }));

function segment(id: string) {
  if (!wire.isUsableId(id))
    throw createBadResponseError('CONFIDENT', `the id ${quote(id)} is not valid in a URL path`);
  return encodeURIComponent(id);
}

type ApiVersion = 'v1' | 'v2';

/**
 * Calls `get` with v2, and with v1 if v2 has no such endpoint or run. Only v2 reports flaky metrics and
 * expectations, but only v1 is documented, and a deployment may serve either one alone.
 */
async function getWithVersionFallback<Value>(get: (version: ApiVersion) => Promise<Value>): Promise<Value> {
  try {
    return await get('v2');
  } catch (v2Error) {
    if (!(v2Error instanceof EndpointGoneError || hasCode(v2Error, 'NOT_FOUND'))) throw v2Error;
    return get('v1').catch((v1Error: unknown) => {
      throw v1Error instanceof EndpointGoneError ? v2Error : v1Error;
    });
  }
}

export class ConfidentClient {
  readonly #channel: Channel;
  readonly #onDeprecated: (endpoint: string) => void;

  constructor(channel: Channel, onDeprecated: (endpoint: string) => void) {
    this.#channel = channel;
    this.#onDeprecated = onDeprecated;
  }

  getPathResults(
    journeyId: string,
    window?: Window,
    options?: ReadOptions,
  ): Promise<VendorResponse<PathResults>> {
    const query = window ? `?${toQuery(window)}` : '';
    return this.#get({
      endpoint: 'GET /v2/journeys/{id}/paths',
      path: `/v2/journeys/${segment(journeyId)}/paths${query}`,
      subject: `journey ${quote(journeyId)}`,
      use: TEST_CASES,
      fresh: options?.fresh,
      transient: options?.transient,
      shape: wire.pathResultsReply,
      read: ({ testCases, metrics }, { link, deprecated }) => ({
        testCases: testCases
          .map((row) => wire.toTestCase(journeyId, row))
          .sort((a, b) => compareText(a.id, b.id)),
        metrics: metrics.map(wire.toPathMetric).sort(compareMetrics),
        link: link ?? null,
        deprecated: deprecated ?? false,
      }),
    });
  }

  getJourney(journeyId: string): Promise<VendorResponse<wire.JourneyGraph>> {
    return this.#get({
      endpoint: 'GET /v2/journeys/{id}',
      path: `/v2/journeys/${segment(journeyId)}`,
      subject: `journey ${quote(journeyId)}`,
      shape: wire.journeyReply,
      read: (graph) => graph,
    });
  }

  async listJourneys(): Promise<wire.ListedJourney[]> {
    const pages = readPages((page, fresh) =>
      this.#get({
        endpoint: 'GET /v2/journeys',
        path: `/v2/journeys?page=${page}&pageSize=${PAGE_SIZE}`,
        fresh,
        shape: wire.journeyListReply,
        read: ({ journeys, totalJourneys }) => ({ items: journeys, total: totalJourneys }),
      }),
    );
    for (;;) {
      const { done, value } = await pages.next();
      if (done) return [...value.items.values()];
    }
  }

  /** Newest first. With no bounds, Confident's other lists go back only a month or two, so bounds are sent. */
  listTestRuns(fresh = false): AsyncGenerator<PartialList<Listing>, PartialList<Listing>> {
    let servedVersion: ApiVersion | undefined;
    return readPages(async (page, freshPage) => {
      const get = async (version: ApiVersion) => {
        const response = await this.#get({
          endpoint: `GET /${version}/test-runs`,
          path: `/${version}/test-runs?page=${page}&pageSize=${PAGE_SIZE}&${toQuery(ALL_TIME)}`,
          fresh: freshPage,
          shape: wire.testRunListReply,
          read: (data) => data,
        });
        servedVersion = version;
        return response;
      };
      const reply = await (servedVersion ? get(servedVersion) : getWithVersionFallback(get));
      const items = reply.value.testRuns.map((run) => toListing(run, reply.fetchedAt));
      return { ...reply, value: { items, total: reply.value.totalTestRuns } };
    }, fresh);
  }

  async getTestRun(runId: string, options?: ReadOptions): Promise<VendorResponse<StoredRun>> {
    return getWithVersionFallback((version) =>
      this.#get({
        endpoint: `GET /${version}/test-runs/{id}`,
        path: `/${version}/test-runs/${segment(runId)}`,
        subject: `test run ${quote(runId)}`,
        use: CONVERSATIONS,
        ...options,
        shape: wire.testRunReply,
        read: ({ testCases, createdAt, ...run }): StoredRun => ({
          listed: createdAt ? { ...run, id: runId, createdAt } : undefined,
          status: run.status,
          conversations: new Map(testCases.map((conversation) => [conversation.id, conversation])),
        }),
      }),
    );
  }

  #get<Data, Value>({ shape, read, ...request }: Get<Data, Value>) {
    const { endpoint } = request;
    const decode = (body: Buffer) => {
      const json = parseJson('CONFIDENT', body.toString());
      if ((json as { success?: unknown } | null)?.success === false) {
        const message = `Confident AI refused ${endpoint}. Check the arguments, and run "evalgraph check".`;
        throw new GatewayError('VENDOR_REJECTED', message, { vendor: 'CONFIDENT' });
      }
      const envelope = parseShape('CONFIDENT', shape, json);
      if (envelope.deprecated) this.#onDeprecated(endpoint);
      return read(envelope.data, envelope);
    };
    return this.#channel({ decode, ...request });
  }
}
