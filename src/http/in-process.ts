import { randomUUID } from 'node:crypto';
import type { FormattedExecutionResult } from 'graphql';
import pTimeout from 'p-timeout';
import { CANCELLED, GatewayError, rethrowUnless } from '../errors.ts';
import { RequestState } from '../execution/request-state.ts';
import type { Limits } from '../limits.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { createBodyTooLargeError, getMaxBodyBytes } from './request-body.ts';
import { maskResult } from './response.ts';
import type { Pipeline } from './yoga.ts';

export interface ExecuteRequest {
  query: string;
  variables?: Record<string, unknown> | null;
  operationName?: string | null;
  /** Bypasses the cache, as `Cache-Control: no-cache` does. */
  noCache?: boolean;
  /** Headers for your plugins to read. The gateway's own auth and caller keys do not apply. */
  headers?: Record<string, string>;
  /** Stops the vendor calls, and makes `execute` reject with the signal's reason. */
  signal?: AbortSignal;
}

export type Execute = <Data = Record<string, unknown>>(
  request: ExecuteRequest,
) => Promise<FormattedExecutionResult<Data>>;

/** A plugin can end a request with any response, such as a bare 403. */
async function parseResult(response: Response): Promise<FormattedExecutionResult> {
  const result = (await response.json().catch((error: unknown) => rethrowUnless(error, SyntaxError))) as
    FormattedExecutionResult | null | undefined;
  if (result?.data !== undefined || result?.errors) return result;
  throw new GatewayError('FORBIDDEN', `A plugin answered ${response.status}, with no GraphQL result.`);
}

/** Executes documents through the pipeline without a socket. Each result is parsed from JSON, so the caller may mutate it. */
export function createInProcessClient(pipeline: Pipeline, limits: Limits, telemetry: Telemetry) {
  const running = new Map<RequestState, Promise<unknown>>();

  async function run(state: RequestState, body: string, extraHeaders: ExecuteRequest['headers']) {
    const headers = { ...extraHeaders, 'content-type': 'application/json', accept: 'application/json' };
    try {
      if (Buffer.byteLength(body) > getMaxBodyBytes(limits)) throw createBodyTooLargeError(limits);
      return await parseResult(
        await pipeline.handle({ method: 'POST', headers, body }, { requestState: state }),
      );
    } catch (error) {
      const { result } = maskResult({ errors: [error] }, state, telemetry);
      return JSON.parse(JSON.stringify(result)) as FormattedExecutionResult;
    }
  }

  async function execute({ query, variables, operationName, noCache, headers, signal }: ExecuteRequest) {
    signal?.throwIfAborted();
    const state = new RequestState(randomUUID(), noCache === true);
    const cancel = () => state.controller.abort(CANCELLED);
    const pendingResult = run(state, JSON.stringify({ query, variables, operationName }), headers);
    running.set(state, pendingResult);
    signal?.addEventListener('abort', cancel);
    const result = await pendingResult;
    signal?.removeEventListener('abort', cancel);
    running.delete(state);
    signal?.throwIfAborted();
    return result;
  }

  /** Waits for the running queries, and cancels those that remain after `timeoutMs`. */
  async function drain(timeoutMs: number): Promise<void> {
    await pTimeout(Promise.all(running.values()), { milliseconds: Math.max(1, timeoutMs), message: false });
    for (const { controller } of running.keys()) controller.abort(CANCELLED);
  }

  return { execute: execute as Execute, drain };
}
