import { hash } from 'node:crypto';
import { GraphQLError } from 'graphql';
import type { Plugin } from 'graphql-yoga';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { createRequestError } from '../errors.ts';
import { BYTES_PER_MB } from '../limits.ts';
import { estimateEntryBytes } from '../memory/size.ts';

const persistedQuery = z.object({ version: z.literal(1), sha256Hash: z.string() });

/** Clients match these messages exactly, and some read them only from a 200. */
const createProtocolError = (message: string, code: string) =>
  new GraphQLError(message, { extensions: { code, http: { status: 200 } } });

/**
 * Apollo's automatic persisted queries. Yoga has a plugin for them, but it pins an old major version of
 * `@graphql-tools/utils`, which makes npm install dozens of copies of the current one.
 */
export function usePersistedQueries(): Plugin {
  const queries = new LRUCache<string, string>({
    maxSize: 8 * BYTES_PER_MB,
    sizeCalculation: estimateEntryBytes,
  });

  return {
    onParams({ params, setParams }) {
      const extension: unknown = params.extensions?.persistedQuery;
      const id = extension ? persistedQuery.safeParse(extension).data?.sha256Hash : undefined;
      if (id === undefined) return;

      // Yoga has not yet validated the types of the parameters.
      const query: unknown = params.query ?? queries.get(id);
      if (query === undefined)
        throw createProtocolError('PersistedQueryNotFound', 'PERSISTED_QUERY_NOT_FOUND');
      if (typeof query !== 'string') throw createRequestError('query must be a string.');
      if (query !== params.query) setParams({ ...params, query });
      else if (hash('sha256', query) === id) queries.set(id, query);
      else throw createProtocolError('PersistedQueryMismatch', 'PERSISTED_QUERY_MISMATCH');
    },
  };
}
