import { hash } from 'node:crypto';
import type { Decode, VendorResponse } from '../cache/store.ts';
import type { Vendor } from '../errors.ts';
import type { MemoryUse } from '../memory/budget.ts';
import type { Span } from '../telemetry/telemetry.ts';

export type { VendorResponse };

export type ResponseHeaders = Record<string, string | string[] | undefined>;

/** The period whose quota of calls is exhausted. */
export type ExhaustedQuota = 'minute' | 'month';

/** The vendor-specific behaviour that the transport needs. Each vendor's directory supplies it. */
interface VendorTraits {
  readonly vendor: Vendor;
  /** Added to the error message when the vendor rejects the key. */
  readonly keyHint: string;
  /** Parses the vendor's quota headers, if it has any. */
  readonly getExhaustedQuota?: (headers: ResponseHeaders) => ExhaustedQuota | undefined;
}

interface AccountOptions extends VendorTraits {
  readonly baseUrl: string;
  readonly keyHeaders: Record<string, string>;
}

/** One key at one vendor's host. */
export interface Account extends VendorTraits {
  readonly origin: string;
  readonly pathPrefix: string;
  readonly headers: Readonly<Record<string, string>>;
  /** Identifies the account without containing the key. */
  readonly fingerprint: string;
}

export function createAccount({ baseUrl, keyHeaders, ...traits }: AccountOptions): Account {
  const { origin } = new URL(baseUrl);
  return {
    ...traits,
    origin,
    pathPrefix: baseUrl.slice(origin.length),
    headers: {
      accept: 'application/json',
      'accept-encoding': 'gzip',
      'user-agent': 'evalgraph',
      ...keyHeaders,
    },
    fingerprint: hash('sha256', JSON.stringify([baseUrl, keyHeaders]), 'base64url'),
  };
}

export interface VendorRequest<Value> {
  /** The method and path template, such as `GET /v2/journeys/{id}`: safe for messages and labels. */
  readonly endpoint: string;
  readonly path: string;
  /** JSON, sent by POST. */
  readonly body?: string;
  readonly decode: Decode<Value>;
  /** The resource that a 404 reports as missing. Without it, a 404 means that the endpoint is gone. */
  readonly subject?: string;
  /** Added to the error message when the endpoint itself is gone. */
  readonly goneHint?: string;
  /** Bypasses the cache for reading. */
  readonly fresh?: boolean;
  /** As `fresh`, and the response is not cached either. */
  readonly uncached?: boolean;
  /** A lower limit than `MAX_REPLY_MB`, for a caller that can request a smaller page. */
  readonly maxBytes?: number;
  /** Describes these responses in the error when they exceed the memory budget. */
  readonly use?: MemoryUse;
  /** Reserves no memory for the response. The caller discards it, and reserves for what it retains. */
  readonly transient?: boolean;
}

/** Sends a vendor client's calls on behalf of one GraphQL request. */
export type Channel = <Value>(request: VendorRequest<Value>) => Promise<VendorResponse<Value>>;

/** The GraphQL request that made a call, for logs and traces. */
export interface Origin {
  readonly requestId?: string;
  readonly span?: Span;
}

/** One call as the layers see it. Several requests may share it. */
export interface Call<Value = unknown> {
  readonly key: string;
  readonly account: Account;
  readonly request: VendorRequest<Value>;
  readonly fresh: boolean;
  /** Waits out a rate limit's pause of up to a minute, even if that is longer than the deadline. */
  readonly waitsForQuota?: boolean;
  readonly origin: Origin;
  /** Aborted at the deadline, or when the last waiting request is cancelled. */
  readonly controller: AbortController;
  /** Called with a lower bound on the response's size, whenever that increases. */
  readonly onBytes: (bytes: number) => void;
}

export type Fetch = <Value>(call: Call<Value>) => Promise<VendorResponse<Value>>;

export interface Deadline {
  readonly remainingMs: number;
  /** Pauses the countdown until `wait` has settled. */
  pauseDuring(wait: Promise<void>): Promise<void>;
}

/** The layers below the cache resolve with the body of a successful response, and reject otherwise. */
export type Send = (call: Call, deadline: Deadline) => Promise<Buffer>;
