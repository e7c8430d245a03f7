import { CANCELLED } from '../errors.ts';
import type { Call, Fetch, VendorResponse } from './call.ts';

/** `download` is the same object for every caller that shares the call. */
export type OnBytes = (bytes: number, download: object) => void;

type CallToShare<Value> = Omit<Call<Value>, 'controller' | 'onBytes'>;

interface Waiter {
  readonly onBytes: OnBytes | undefined;
  resolve(response: VendorResponse<unknown>): void;
  reject(error: unknown): void;
}

/**
 * It references neither the response nor its promise. V8 retains whatever a frequently modified Map has
 * referenced through young-generation collections, which would promote every response to the old generation.
 */
interface SharedCall {
  readonly controller: AbortController;
  readonly waiters: Waiter[];
}

/** Deduplicates identical calls in flight. A shared call is aborted only when all of its callers have aborted. */
export function coalesce(fetch: Fetch) {
  const inFlight = new Map<string, SharedCall>();

  function takeWaiters(id: string, shared: SharedCall) {
    if (inFlight.get(id) === shared) inFlight.delete(id);
    return shared.waiters.splice(0);
  }

  function startCall(
    id: string,
    { key, account, request, fresh, waitsForQuota, origin }: CallToShare<unknown>,
  ): SharedCall {
    const shared: SharedCall = { controller: new AbortController(), waiters: [] };
    inFlight.set(id, shared);
    const { controller, waiters } = shared;
    // Iterates over a copy, because a waiter that exceeds its memory budget removes itself synchronously.
    const onBytes = (bytes: number) => [...waiters].forEach((waiter) => waiter.onBytes?.(bytes, shared));
    fetch({ key, account, request, fresh, waitsForQuota, origin, controller, onBytes }).then(
      (response) => takeWaiters(id, shared).forEach((waiter) => waiter.resolve(response)),
      (error: unknown) => takeWaiters(id, shared).forEach((waiter) => waiter.reject(error)),
    );
    return shared;
  }

  return <Value>(call: CallToShare<Value>, signal: AbortSignal, onBytes?: OnBytes) =>
    new Promise<VendorResponse<Value>>((resolve, reject) => {
      signal.throwIfAborted();
      // Calls that differ in their use of the cache, or in how long they wait, are not shared.
      const id = `${call.fresh ? 'fresh' : ''} ${call.waitsForQuota ? 'wait' : ''} ${call.key}`;
      const shared = inFlight.get(id) ?? startCall(id, call);
      const waiter: Waiter = {
        onBytes,
        resolve(response) {
          signal.removeEventListener('abort', onAbort);
          resolve(response as VendorResponse<Value>);
        },
        reject(error: Error) {
          signal.removeEventListener('abort', onAbort);
          reject(error);
        },
      };
      function onAbort() {
        waiter.reject(signal.reason);
        shared.waiters.splice(shared.waiters.indexOf(waiter), 1);
        if (shared.waiters.length > 0) return;
        takeWaiters(id, shared);
        shared.controller.abort(CANCELLED);
      }
      shared.waiters.push(waiter);
      signal.addEventListener('abort', onAbort);
    });
}
