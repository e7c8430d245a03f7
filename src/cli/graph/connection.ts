import type { GraphQLFormattedError } from 'graphql';

export interface GraphRequest {
  query: string;
  variables?: Record<string, unknown>;
  operationName?: string;
  noCache?: boolean;
  signal?: AbortSignal;
}

export interface GraphResponse<Data = unknown> {
  data?: Data | null;
  errors?: readonly GraphQLFormattedError[];
}

/** A gateway in this process, or a remote one. */
export interface Connection {
  execute(request: GraphRequest): Promise<GraphResponse>;
  close(): Promise<void>;
}
