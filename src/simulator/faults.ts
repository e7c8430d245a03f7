import type { Call, Vendor } from './exchange.ts';

export type Fault =
  /** Resets the connection before any response. */
  | 'reset'
  /** Drops a kept-alive connection as it is reused; calls on a new connection succeed. */
  | 'stale-socket'
  /** Never responds. */
  | 'hang'
  /** Sends the headers, then a byte at a time for ever. */
  | 'trickle'
  /** Closes the connection halfway through the body. */
  | 'cut-off'
  /** A 200 from a proxy's sign-in page. */
  | 'html'
  /** The correct response, after 70 MB of white space. */
  | 'oversized'
  /** A small gzip body that inflates to 70 MB. */
  | 'over-compressed'
  /** The correct response, delayed. */
  | { delayMs: number }
  | { status: number; headers?: Record<string, string>; body?: string; delayMs?: number };

/** A fault applies to the calls that meet every condition that is set. */
export interface FaultScope {
  vendor?: Vendor;
  /** A prefix or a pattern. */
  path?: string | RegExp;
  when?: (call: Call) => boolean;
  /** The maximum number of calls that it applies to. */
  times?: number;
}

/** Applies the earliest added fault whose scope matches a call, so faults with `times` apply in sequence. */
export class FaultPlan {
  #planned: { fault: Fault; scope: FaultScope; remaining: number }[] = [];

  add(fault: Fault, scope: FaultScope = {}): void {
    this.#planned.push({ fault, scope, remaining: scope.times ?? Infinity });
  }

  clear(): void {
    this.#planned = [];
  }

  takeFault(call: Call, { socketReused }: { socketReused: boolean }): Fault | undefined {
    const next = this.#planned.find(
      ({ fault, scope, remaining }) =>
        remaining > 0 && (fault !== 'stale-socket' || socketReused) && isInScope(call, scope),
    );
    if (next) next.remaining--;
    return next?.fault;
  }
}

function isInScope(call: Call, { vendor = call.vendor, path = '', when }: FaultScope): boolean {
  const matchesPath = typeof path === 'string' ? call.path.startsWith(path) : call.path.search(path) >= 0;
  return vendor === call.vendor && matchesPath && (when?.(call) ?? true);
}
