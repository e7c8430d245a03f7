import { LRUCache } from 'lru-cache';
import { hasCode, OUTAGE_CODES } from '../errors.ts';
import type { Call, Deadline, Send } from './call.ts';
import { isRetryable, MAX_ATTEMPTS } from './retry.ts';

/** The consecutive failed attempts that open the circuit: those of three calls. */
const FAILURE_THRESHOLD = 3 * MAX_ATTEMPTS;
const PROBE_INTERVAL_MS = 250;

interface Circuit {
  failureCount: number;
  lastFailedAt: number;
  probe?: Promise<unknown>;
}

type Target = Pick<Call, 'account' | 'request'>;

const getCircuitKey = ({ account, request }: Target) => account.fingerprint + request.endpoint;

/** Whether other calls to the same endpoint are likely to fail with `error` too. */
export const isEndpointFailure = (error: unknown) => hasCode(error, ...OUTAGE_CODES, 'VENDOR_UNAUTHORIZED');

/**
 * Decides whether an endpoint is down for an account. The queues in `batch.ts` and `rate-limit.ts` consult it.
 *
 * An open circuit sends one call at a time (the probe), and the calls that wait for the probe share its
 * failure. It never rejects a call unsent and unprobed, so the first request after a recovery succeeds.
 */
export class CircuitBreaker {
  readonly #circuits = new LRUCache<string, Circuit>({ max: 1_000 });

  isOpen(target: Target): boolean {
    return this.#getOpenCircuit(target) !== undefined;
  }

  /** Returns the layer that guards `send`. */
  wrap(send: Send): Send {
    const sendAndRecord: Send = async (call, deadline) => {
      try {
        const body = await send(call, deadline);
        this.#circuits.delete(getCircuitKey(call));
        return body;
      } catch (error) {
        this.#recordFailure(call, error);
        throw error;
      }
    };

    async function sendProbe(circuit: Circuit, call: Call, deadline: Deadline) {
      try {
        // At most a quarter of the remaining time, so that a call with a short deadline can still succeed.
        const delayMs = Math.min(
          circuit.lastFailedAt + PROBE_INTERVAL_MS - Date.now(),
          deadline.remainingMs / 4,
        );
        await new Promise((resolve) => setTimeout(resolve, Math.max(0, delayMs)));
        return await sendAndRecord(call, deadline);
      } finally {
        circuit.probe = undefined;
      }
    }

    const sendGuarded: Send = (call, deadline) => {
      const circuit = this.#getOpenCircuit(call);
      if (!circuit) return sendAndRecord(call, deadline);
      if (!circuit.probe) return (circuit.probe = sendProbe(circuit, call, deadline));
      return circuit.probe
        .catch((error: unknown) => {
          // Any other error concerns the probe alone, and reaches its own caller.
          if (isEndpointFailure(error)) throw error;
        })
        .then(() => sendGuarded(call, deadline));
    };
    return sendGuarded;
  }

  #getOpenCircuit(target: Target) {
    const circuit = this.#circuits.get(getCircuitKey(target));
    return circuit && circuit.failureCount >= FAILURE_THRESHOLD ? circuit : undefined;
  }

  #recordFailure(call: Call, error: unknown) {
    const key = getCircuitKey(call);
    if (isEndpointFailure(error)) {
      const circuit = this.#circuits.get(key) ?? { failureCount: 0, lastFailedAt: 0 };
      // A timeout or a rejected key ends its call, so it counts for all of that call's attempts.
      circuit.failureCount += isRetryable(error) ? 1 : MAX_ATTEMPTS;
      circuit.lastFailedAt = Date.now();
      this.#circuits.set(key, circuit);
    } else if (!call.controller.signal.aborted) {
      this.#circuits.delete(key);
    }
  }
}
