import { toSearch, type NullableInput } from '../../domain/evaluation-filter.ts';
import type { Limits } from '../../limits.ts';
import { getPosition, type Order } from '../../vendors/patronus/order.ts';
import type { Page, PageRequest } from '../../vendors/patronus/read-page.ts';
import type { EvaluationResult } from '../../vendors/patronus/wire.ts';
import { builder, nullable } from '../builder.ts';
import { DEFAULT_PAGE_SIZE, implementConnection, toPageSize, type Connection } from '../connection.ts';
import { readResultCursor, encodeResultCursor } from '../cursor.ts';
import { EvaluationFilterInput } from './evaluation-filter.ts';
import { EvaluationResultRef } from '../refs.ts';

const OrderEnum = builder.enumType('EvaluationOrder', {
  description: 'How to order results. Ties go by id, in the same direction.',
  values: {
    CREATED_AT_ASC: { description: 'Oldest first.' },
    CREATED_AT_DESC: { description: 'Newest first.' },
    DATASET_SAMPLE_ID_ASC: {
      description: 'Lowest sample id first, none last. Each page reads every match, so filter.',
    },
    DATASET_SAMPLE_ID_DESC: {
      description: 'Highest sample id first, none last. Each page reads every match, so filter.',
    },
  },
});

const ORDERS: Record<typeof OrderEnum.$inferType, Order> = {
  CREATED_AT_ASC: { by: 'created_at', direction: 1 },
  CREATED_AT_DESC: { by: 'created_at', direction: -1 },
  DATASET_SAMPLE_ID_ASC: { by: 'dataset_sample_id', direction: 1 },
  DATASET_SAMPLE_ID_DESC: { by: 'dataset_sample_id', direction: -1 },
};

export const EvaluationConnectionRef = builder.objectRef<Connection<EvaluationResult>>(
  'EvaluationResultConnection',
);

implementConnection(
  EvaluationConnectionRef,
  EvaluationResultRef,
  'A page of results. For totals, use `evaluationGroups`.',
);

type PageArguments = NullableInput<{ orderBy: keyof typeof ORDERS; first: number; after: string }>;

/** Validates the paging `args` and passes them to `loadPage`, which returns null if nothing can match. */
export async function loadResultConnection(
  args: PageArguments,
  limits: Limits,
  loadPage: (request: Omit<PageRequest, 'search'>) => Promise<Page | null>,
): Promise<Connection<EvaluationResult>> {
  const order = ORDERS[args.orderBy ?? 'CREATED_AT_DESC'];
  const first = toPageSize(args.first, limits, 'MAX_RESULTS_PER_PAGE');
  const after = typeof args.after === 'string' ? readResultCursor(args.after, order) : undefined;
  const page = await loadPage({ order, first, after });
  return {
    nodes: page?.results ?? [],
    hasNextPage: page?.hasMore ?? false,
    hasPreviousPage: after !== undefined,
    getCursor: (result) => encodeResultCursor(order, getPosition(result, order)),
  };
}

builder.queryField('evaluationResults', (t) =>
  t.field({
    type: EvaluationConnectionRef,
    ...nullable(
      "Searches the whole Patronus account. Paging loses and repeats nothing, past the vendor's cut at 1,000 too.",
    ),
    args: {
      filter: t.arg({ type: EvaluationFilterInput, description: 'Keeps only the results that match.' }),
      orderBy: t.arg({
        type: OrderEnum,
        defaultValue: 'CREATED_AT_DESC',
        description: 'The order of the results.',
      }),
      first: t.arg.int({
        defaultValue: DEFAULT_PAGE_SIZE,
        description: 'The most to return, from 0 to 1,000.',
      }),
      after: t.arg.string({ description: 'The `endCursor` of the page before, in the same order.' }),
    },
    resolve: (_root, args, { evaluations, limits }) =>
      loadResultConnection(args, limits, async (request) => {
        const search = toSearch(args.filter);
        return search && evaluations.page({ ...request, search });
      }),
  }),
);
