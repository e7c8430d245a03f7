import type { IncomingHttpHeaders } from 'node:http';
import { unescape } from 'node:querystring';

export type Vendor = 'confident' | 'patronus';

/** A request as the simulator received it. */
export interface Call {
  vendor: Vendor;
  method: string;
  /** Still URL-encoded, without the path prefix or the query. */
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: string;
  /** Whether the client disconnected before the response was complete. */
  abandoned: boolean;
  /** Set once the response has been sent. */
  status?: number;
  /** The size of the response's body as it was sent, or 0 if a fault replaced it. */
  bytes: number;
}

export interface SimulatedResponse {
  status: number;
  json: string;
}

/** Keyed like `GET /v2/journeys/{id}`. The first match wins. */
export type Routes = Record<string, (id: string) => SimulatedResponse>;

export function dispatchCall({ method, path }: Call, routes: Routes): SimulatedResponse | undefined {
  for (const [template, handler] of Object.entries(routes)) {
    const match = new RegExp(`^${template.replace('{id}', '([^/]+)')}$`).exec(`${method} ${path}`);
    if (match) return handler(unescape(match[1] ?? ''));
  }
  return undefined;
}
