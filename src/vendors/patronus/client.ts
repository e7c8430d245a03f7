import { createBadResponseError, hasCode } from '../../errors.ts';
import { BYTES_PER_MB } from '../../limits.ts';
import { EndpointGoneError } from '../../transport/errors.ts';
import type { Channel } from '../../transport/call.ts';
import { parseExactJson, parseShape } from '../decode.ts';
import { decodePage } from './decode-page.ts';
import { MAX_PAGE_SIZE, toRequestBody, type SearchPage } from './search.ts';
import * as wire from './wire.ts';

const parseJson = (body: Buffer) => parseExactJson('PATRONUS', body.toString());

const decodeResult = (body: Buffer) =>
  wire.toResult(
    wire.decodeRow(parseShape('PATRONUS', wire.resultResponse, parseJson(body)).evaluation_result),
  );

const decodeCriteria = (body: Buffer) =>
  parseShape('PATRONUS', wire.criteriaResponse, parseJson(body)).evaluator_criteria;

const CRITERIA_PAGE_SIZE = 1000;
/** Bounds the loop for a server that ignores `offset`. */
const MAX_CRITERIA_PAGES = 20;

const RETIRED_HINT =
  'The endpoint may have been retired, as its SDKs dropped it in 2025, or the base URL is wrong. Run "evalgraph check".';

/** The newer search has no limit, so this body queries a log that cannot exist. */
const EMPTY_SEARCH_BODY = JSON.stringify({
  filters: [{ field: 'log_id', operation: 'eq', value: '00000000-0000-0000-0000-000000000000' }],
});

/** Parsing a larger page would block the process for too long. A typical full page is under 2 MB. */
const MAX_PAGE_BYTES = 16 * BYTES_PER_MB;

/** After a full page below this size, the page size grows again. */
const SMALL_PAGE_BYTES = BYTES_PER_MB / 2;

/** Pages shrink from 1,000 rows to 250, 63, 16 and 4. Paging needs a few rows to make progress. */
const PAGE_SIZE_STEP = 4;
const MIN_PAGE_SIZE = 4;

const isTooLarge = (error: unknown) =>
  hasCode(error, 'LIMIT_EXCEEDED') && error.extensions.vendor === 'PATRONUS';

export class PatronusClient {
  readonly #channel: Channel;
  #pageSize = MAX_PAGE_SIZE;
  #searchFailure: Promise<unknown> | undefined;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /**
   * Fetches one page, which the vendor may truncate; `paging.ts` builds complete results from pages. Row sizes are
   * unknown in advance, so a page over `MAX_PAGE_BYTES` is discarded and requested again with a lower limit.
   */
  readonly searchPage: SearchPage = async (query) => {
    const limit = Math.min(query.limit, this.#pageSize);
    const canShrink = limit >= MIN_PAGE_SIZE * PAGE_SIZE_STEP;
    try {
      const {
        value: rows,
        bytes,
        fetchedAt,
      } = await this.#channel({
        endpoint: 'POST /v1/evaluation-results/search',
        path: '/v1/evaluation-results/search',
        body: toRequestBody({ ...query, limit }),
        goneHint: RETIRED_HINT,
        decode: decodePage,
        uncached: query.uncached,
        fresh: query.fresh,
        transient: true,
        maxBytes: canShrink ? MAX_PAGE_BYTES : undefined,
      });
      if (rows.length >= this.#pageSize && bytes < SMALL_PAGE_BYTES) this.#pageSize *= PAGE_SIZE_STEP;
      return { rows, bytes, limit, fetchedAt };
    } catch (error) {
      if (!canShrink || !isTooLarge(error)) throw error;
      this.#pageSize = Math.min(this.#pageSize, Math.ceil(limit / PAGE_SIZE_STEP));
      return this.searchPage(query);
    }
  };

  async getResult(id: bigint): Promise<wire.EvaluationResult> {
    try {
      const response = await this.#channel({
        endpoint: 'GET /v1/evaluation-results/{id}',
        path: `/v1/evaluation-results/${String(id)}`,
        subject: `evaluation result ${String(id)}`,
        goneHint: RETIRED_HINT,
        decode: decodeResult,
      });
      return response.value;
    } catch (error) {
      // A retired endpoint answers 404 for every id, and the search would have been retired with it.
      const searchFailure = hasCode(error, 'NOT_FOUND') ? await this.trySearch() : undefined;
      throw searchFailure instanceof EndpointGoneError ? searchFailure : error;
    }
  }

  /** Returns the highest revision of each criterion in the account, by name. */
  async listCriteria(): Promise<Map<string, number>> {
    const lastRevisions = new Map<string, number>();
    for (let pageIndex = 0; pageIndex < MAX_CRITERIA_PAGES; pageIndex++) {
      const { value: criteria } = await this.#channel({
        endpoint: 'GET /v1/evaluator-criteria',
        path: `/v1/evaluator-criteria?get_last_revision=true&limit=${CRITERIA_PAGE_SIZE}&offset=${pageIndex * CRITERIA_PAGE_SIZE}`,
        decode: decodeCriteria,
      });
      // Evaluator families may share a name.
      for (const { name, revision } of criteria)
        lastRevisions.set(name, Math.max(revision, lastRevisions.get(name) ?? 0));
      if (criteria.length < CRITERIA_PAGE_SIZE) return lastRevisions;
    }
    throw createBadResponseError('PATRONUS', `its list of criteria has over ${MAX_CRITERIA_PAGES} pages`);
  }

  /** Returns the error of a minimal search, or undefined if it succeeds. It is sent once for each request. */
  trySearch(): Promise<unknown> {
    return (this.#searchFailure ??= this.searchPage({ search: {}, direction: -1, limit: 1 }).then(
      () => undefined,
      (error: unknown) => error,
    ));
  }

  /** Calls the search that Patronus's SDKs use today, only to test whether it exists. */
  async tryNewerSearch(): Promise<void> {
    await this.#channel({
      endpoint: 'POST /v1/evaluations/search',
      path: '/v1/evaluations/search',
      body: EMPTY_SEARCH_BODY,
      goneHint: 'Neither search is there, so check PATRONUS_API_BASE_URL.',
      decode: parseJson,
    });
  }
}
