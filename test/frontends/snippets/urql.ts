import { Client, fetchExchange, subscriptionExchange } from '@urql/core';
import { cacheExchange, type Data } from '@urql/exchange-graphcache';
import { relayPagination } from '@urql/exchange-graphcache/extras';
import { createClient, type ExecutionResult } from 'graphql-sse';

export function createUrqlClient(url: string, headers: Record<string, string> = {}) {
  const cache = cacheExchange({
    // What has no key is stored inside its parent. A state's id is unique only within its journey.
    keys: new Proxy(
      {},
      { get: (_keys, type) => (data: Data) => (type === 'JourneyState' ? null : (data.id ?? null)) },
    ),
    possibleTypes: {
      TestCaseSet: ['JourneyRelease', 'JourneyResults', 'PathResult', 'ReleasePool', 'TestRunResult'],
    },
    resolvers: {
      Query: { evaluationResults: relayPagination() },
      JourneyResults: { testCases: relayPagination() },
      JourneyRelease: { testCases: relayPagination() },
      PathResult: { testCases: relayPagination() },
      ReleasePool: { testCases: relayPagination() },
      TestRunResult: { testCases: relayPagination() },
    },
  });

  const sse = createClient({ url, headers });
  const subscriptions = subscriptionExchange({
    forwardSubscription: ({ query = '', variables }) => ({
      subscribe(sink) {
        // urql repeats an event's errors on later events, until it is given an empty list.
        let noErrors: [] | undefined;
        const next = ({ data, errors = noErrors }: ExecutionResult<Data, unknown>) => {
          sink.next({ data, errors });
          noErrors = [];
        };
        return { unsubscribe: sse.subscribe({ query, variables }, { ...sink, next }) };
      },
    }),
  });

  return new Client({ url, exchanges: [cache, subscriptions, fetchExchange], fetchOptions: { headers } });
}
