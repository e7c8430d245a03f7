import pLimit from 'p-limit';
import type { Vendor } from '../errors.ts';
import type { Call } from './call.ts';

/** Runs `task` once the call's vendor has a slot free. */
export type ConcurrencyLimiter = <Result>(
  call: Call,
  task: () => Promise<Result> | Result,
) => Promise<Result>;

/** Returns a function that calls `create` once for each vendor. */
export function memoizeByVendor<Value>(create: () => Value): (vendor: Vendor) => Value {
  const values: Partial<Record<Vendor, Value>> = {};
  return (vendor) => (values[vendor] ??= create());
}

/** Limits the calls in flight at each vendor to `concurrency`. */
export function createConcurrencyLimiter(concurrency: number): ConcurrencyLimiter {
  const getLimiter = memoizeByVendor(() => pLimit(concurrency));
  return (call, task) => getLimiter(call.account.vendor)(task);
}
