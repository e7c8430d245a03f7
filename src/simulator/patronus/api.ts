import { createHash } from 'node:crypto';
import { parse, parseNumberAndBigInt, stringify } from 'lossless-json';
import { Random } from '../random.ts';
import { dispatchCall, type Call, type SimulatedResponse } from '../exchange.ts';
import { listCriteria } from './criteria.ts';
import type { Results } from './result-index.ts';
import { searchRequestSchema } from './search-request.ts';
import { searchResults, type SearchQuirks } from './search.ts';

/** Whether Patronus caps its list of tags is unknown. An aged account's complete list would take a minute. */
const MAX_RESULTS_IN_TAG_LIST = 50_000;

const CALLER = { api_key: { id: 'simulated', account: { id: 'simulated', name: 'Simulated' } }, user: null };

/** `results` are those of the caller's key, and undefined when the key is unknown. */
export function handlePatronusCall(
  call: Call,
  results: Results | undefined,
  seed: number,
  quirks: SearchQuirks,
): SimulatedResponse {
  if (!results) return createError(401, 'Unauthorized');

  const response = dispatchCall(call, {
    'POST /v1/evaluation-results/search': () => handleSearch(call.body, results, seed, quirks),
    'GET /v1/evaluation-results/tags': () => createSuccess({ tags: listTags(results) }),
    'GET /v1/evaluation-results/{id}': (id) => {
      const row = results.get(id);
      return row
        ? createSuccess({ evaluation_result: row })
        : createError(404, 'Evaluation result not found');
    },
    'GET /v1/evaluator-criteria': () =>
      createSuccess({ evaluator_criteria: listCriteria(results, call.query) }),
    // The gateway only asks whether this search is there.
    'POST /v1/evaluations/search': () => createSuccess({ evaluations: [] }),
    'GET /v1/whoami': () => createSuccess({ caller: CALLER }),
  });
  return response ?? createError(404, 'Not Found');
}

function handleSearch(body: string, results: Results, seed: number, quirks: SearchQuirks): SimulatedResponse {
  let json: unknown;
  try {
    json = parse(body, null, parseNumberAndBigInt);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return createError(422, [{ loc: ['body'], msg: 'JSON decode error', type: 'json_invalid' }]);
  }

  const request = searchRequestSchema.safeParse(json);
  if (!request.success) {
    const { issues } = request.error;
    return createError(
      422,
      issues.map(({ path, message, code }) => ({ loc: ['body', ...path], msg: message, type: code })),
    );
  }

  // Ties are ordered differently for each request, so that no client can page by relying on their order.
  const tieSeed = createHash('sha256').update(`${seed}:${body}`).digest().readInt32BE();
  return createSuccess({ results: searchResults(results, request.data, quirks, new Random(tieSeed)) });
}

function listTags(results: Results) {
  const tags = new Map<string, { key: string; value: string; created_at: string; last_used: string }>();
  const newest = [];
  for (const { row } of results.dated({}, true)) if (newest.push(row) === MAX_RESULTS_IN_TAG_LIST) break;
  for (const row of newest.reverse()) {
    const usedAt = row.created_at ?? '';
    for (const [key, value] of Object.entries(row.tags ?? {})) {
      const pair = JSON.stringify([key, value]);
      tags.set(pair, { key, value, created_at: tags.get(pair)?.created_at ?? usedAt, last_used: usedAt });
    }
  }
  return [...tags.values()];
}

function createSuccess(body: object): SimulatedResponse {
  try {
    return { status: 200, json: JSON.stringify(body) };
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    // The native serialiser is several times quicker, but throws on a bigint.
    return { status: 200, json: stringify(body) ?? '' };
  }
}

function createError(status: number, detail: unknown): SimulatedResponse {
  return { status, json: JSON.stringify({ detail }) };
}
