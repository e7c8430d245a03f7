import { graphql } from './graphql.ts';
import { useGatewayQuery } from './use-gateway-query.ts';

const JourneysQuery = graphql(`
  query Journeys {
    journeys {
      id
      name
    }
  }
`);

export const useJourneys = () => useGatewayQuery(JourneysQuery, {}, { isPersisted: true });

export type Journeys = ReturnType<typeof useJourneys>;
