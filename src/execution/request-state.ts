import { hash } from 'node:crypto';
import type { Caller } from '../domain/context.ts';

/** The state of one request, from HTTP or from `execute`. */
export class RequestState implements Caller {
  readonly requestId: string;
  /** Whether the request bypasses the cache. */
  readonly fresh: boolean;
  readonly span: Caller['span'];
  /** Aborted when the work done for this request should stop. */
  readonly controller = new AbortController();
  /** The caller's own vendor keys, if any. */
  keys: Caller['keys'];
  /** When the caller's token expires, in epoch milliseconds. */
  expiresAt = Infinity;
  /** The request's body, or its URL for a GET. */
  requestText: string | undefined;
  /** Set by the result cache, to record the vendor responses that the result depends on. */
  sources: Caller['sources'];
  waitsForQuota = false;
  operationName: string | undefined;
  errorCodes: string[] | undefined;
  isStream = false;

  constructor(requestId: string, fresh: boolean, span?: Caller['span']) {
    this.requestId = requestId;
    this.fresh = fresh;
    this.span = span;
  }

  /** Equal for requests with the same text and vendor keys. */
  get identity(): string {
    return `${this.keys ? hash('sha256', JSON.stringify(this.keys)) : ''} ${this.requestText ?? ''}`;
  }
}

/** The part of the plugins' context that the gateway supplies. */
export interface ServerContext {
  requestState: RequestState;
}
