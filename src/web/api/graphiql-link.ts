import { print, type DocumentNode } from 'graphql';
import { toUrlFragment } from '../graphiql/url-state.ts';
import { ENDPOINT } from '../token.ts';
import { applyTypePrefix } from './prefix.ts';

export const toGraphiqlUrl = (query: DocumentNode, variables: Record<string, unknown>) =>
  ENDPOINT +
  toUrlFragment({ query: print(applyTypePrefix(query)), variables: JSON.stringify(variables, null, 2) });
