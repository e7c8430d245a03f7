import { GatewayError, type ErrorDetails } from './errors.ts';

export const BYTES_PER_MB = 1024 * 1024;

/** Each limit under the name of the setting that raises it. */
export const LIMITS = {
  MAX_BODY_MB: { default: 1, counts: 'MB of request body' },
  MAX_TOKENS: { default: 10_000, counts: 'tokens in the document' },
  MAX_DEPTH: { default: 15, counts: 'levels of depth' },
  MAX_ALIASES: { default: 100, counts: 'aliases' },
  MAX_FIELDS: { default: 5_000, counts: 'fields once fragments are expanded' },
  MAX_IDS: { default: 10_000, counts: 'ids or representations in one list' },
  MAX_TEST_CASES_PER_PAGE: { default: 10_000, counts: 'test cases in a page' },
  MAX_RESULTS_PER_PAGE: { default: 1_000, counts: 'evaluation results in a page' },
  MAX_VENDOR_CALLS: { default: 10_000, counts: 'vendor calls in one request' },
  MAX_RESULTS_READ: { default: 250_000, counts: 'evaluation results read in one request' },
  MAX_OBJECTS: { default: 500_000, counts: 'objects in the answer' },
  MAX_ANSWER_MB: { default: 64, counts: 'MB of answer' },
  MAX_REPLY_MB: { default: 64, counts: 'MB in one vendor reply' },
  MAX_STREAMS: { default: 1_000, counts: 'open streams' },
  MAX_DIAGRAM_SIZE: { default: 500, counts: 'states and edges in a diagram' },
  MAX_SVG_DIAGRAMS: { default: 50, counts: 'SVG diagrams in one request' },
} as const;

export type Limit = keyof typeof LIMITS;
export type Limits = Record<Limit, number>;

export function createLimitError(limits: Limits, limit: Limit, details?: ErrorDetails, hint?: string) {
  const maximum = `${limits[limit].toLocaleString('en')} ${LIMITS[limit].counts}`;
  return new GatewayError(
    'LIMIT_EXCEEDED',
    `More than ${maximum}. ${hint ? `${hint} Or` : 'Ask for less, or'} raise ${limit}.`,
    details,
  );
}
