import { ApolloClient, ApolloLink, HttpLink, InMemoryCache, Observable } from '@apollo/client';
import { relayStylePagination } from '@apollo/client/utilities';
import { print } from 'graphql';
import { createClient } from 'graphql-sse';

// These have no id. Merging lets two queries select different fields of the same one.
const VALUE_TYPES = [
  'Conformance',
  'ConformanceSummary',
  'Divergence',
  'EvaluationAdditionalInfo',
  'EvaluationConfidenceInterval',
  'EvaluationDistribution',
  'EvaluationSummary',
  'JourneyComparison',
  'JourneyCoverage',
  'MetricResult',
  'PassRate',
  'ProductionCriterion',
  'ProductionReview',
  'ProductionSegment',
  'ReleaseReview',
  'ReleaseSide',
  'ReleaseTotals',
  'ScenarioFailure',
  'TestCaseOutcomes',
  'TestConversation',
  'TestConversationTurn',
  'VendorAgreement',
];

export function createApolloClient(url: string, headers: Record<string, string> = {}) {
  const cache = new InMemoryCache({
    possibleTypes: {
      TestCaseSet: ['JourneyRelease', 'JourneyResults', 'PathResult', 'ReleasePool', 'TestRunResult'],
    },
    typePolicies: {
      ...Object.fromEntries(VALUE_TYPES.map((type) => [type, { merge: true }])),
      // A state's id is unique only within its journey.
      JourneyState: { keyFields: false, merge: true },
      Query: { fields: { evaluationResults: relayStylePagination(['filter', 'orderBy']) } },
      TestCaseSet: { fields: { testCases: relayStylePagination(['filter']) } },
    },
  });

  const sse = createClient({ url, headers });
  const link = ApolloLink.split(
    ({ operationType }) => operationType === 'subscription',
    new ApolloLink(
      ({ query, variables }) =>
        new Observable((sink) => sse.subscribe({ query: print(query), variables }, sink)),
    ),
    new HttpLink({ uri: url, headers }),
  );

  return new ApolloClient({ cache, link });
}
