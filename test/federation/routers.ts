import { readFileSync } from 'node:fs';
import { composeServices as composeByApollo } from '@apollo/composition';
import { buildSubgraphSchema } from '@apollo/subgraph';
import { composeServices as composeByHive } from '@theguild/federation-composition';
import { parse } from 'graphql';
import { createYoga } from 'graphql-yoga';
import { onTestFinished } from 'vitest';
import { createClient, listen } from '../gateway.ts';
import { serveApolloGateway } from './snippets/apollo-gateway.ts';
import { createHiveGateway } from './snippets/hive-gateway.ts';

export const readSnippet = (name: string) =>
  readFileSync(new URL(`snippets/${name}`, import.meta.url), 'utf8');

/** Another team's subgraph, which keeps the headers of each request that it gets. */
export async function startNeighbour(sdl: string, resolvers = {}) {
  const typeDefs = parse(sdl);
  const yoga = createYoga({ schema: buildSubgraphSchema([{ typeDefs, resolvers }]) });
  const headers = [];
  const url = await listen((req, res) => {
    headers.push(req.headers);
    void yoga(req, res);
  });
  return { name: 'neighbour', url: `${url}/graphql`, typeDefs, headers };
}

/** The gateway as a composer learns of it. */
export async function toSubgraph(gateway, headers?: Record<string, string>) {
  const { _service } = await gateway.data('{ _service { sdl } }', {}, headers);
  return { name: 'evalgraph', url: `${gateway.url}/graphql`, typeDefs: parse(_service.sdl) };
}

function composeSupergraph({ errors, supergraphSdl }) {
  if (errors) throw new Error(errors.map(({ message }) => message).join('\n'));
  return supergraphSdl;
}

/** Each composes with its maker's own composer, and serves until the test ends. */
export const ROUTERS = {
  async 'Apollo Gateway'(subgraphs) {
    const { server, url } = await serveApolloGateway(composeSupergraph(composeByApollo(subgraphs)), 0);
    onTestFinished(() => server.stop());
    return createClient(new URL(url).origin);
  },
  async 'Hive Gateway'(subgraphs) {
    const runtime = createHiveGateway(composeSupergraph(composeByHive(subgraphs)));
    onTestFinished(() => runtime.dispose());
    return createClient(await listen(runtime));
  },
};
