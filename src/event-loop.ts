import { setImmediate } from 'node:timers/promises';

let lastTurn = Promise.resolve();

/**
 * Resolves in an event loop iteration that no other caller shares. Long-running work awaits it between steps, so that
 * other requests and `/healthz` are served in between.
 */
export const yieldToEventLoop = () => (lastTurn = lastTurn.then(() => setImmediate()));
