import { hash } from 'node:crypto';
import pTimeout from 'p-timeout';
import type { Logger } from 'pino';
import { createClient, RESP_TYPES } from '@redis/client';
import { GatewayError, rethrowUnless } from '../errors.ts';
import type { ResponseStore } from './store.ts';

/** Increment the version when the stored format changes: replicas of two releases may share one Redis. */
const KEY_PREFIX = 'evalgraph:v2:';

const COMMAND_TIMEOUT_MS = 250;
const CONNECT_TIMEOUT_MS = 300;
const BACKOFF_MS = 2_000;

/** Stores each response as `<requestedAt> <fetchedAt>\n<body>`, under a hash of the call and its account. */
export async function createRedisStore(url: string, ttlMs: number, log: Logger): Promise<ResponseStore> {
  const client = createClient({ url, disableOfflineQueue: true, socket: { reconnectStrategy: () => 500 } });
  let backoffUntil = 0;
  let isFailing = false;

  function logFailureOnce(err: unknown) {
    if (!isFailing)
      log.warn({ err }, 'Redis is not answering. Calls go straight to the vendors until it does.');
    isFailing = true;
  }

  async function tryCommand<Result>(command: () => Promise<Result>): Promise<Result | undefined> {
    if (!client.isReady || Date.now() < backoffUntil) return undefined;
    try {
      const result = await pTimeout(command(), { milliseconds: COMMAND_TIMEOUT_MS });
      isFailing = false;
      return result;
    } catch (error) {
      // Backing off stops a slow Redis from delaying every request and accumulating a queue.
      backoffUntil = Date.now() + BACKOFF_MS;
      logFailureOnce(error);
      return undefined;
    }
  }

  client.on('error', logFailureOnce);
  await pTimeout(client.connect(), { milliseconds: CONNECT_TIMEOUT_MS }).catch(logFailureOnce);
  const binary = client.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer });
  const toRedisKey = (key: string) => KEY_PREFIX + hash('sha256', key);

  return {
    async get(key, decode) {
      const stored = await tryCommand(() => binary.get(toRedisKey(key)));
      if (!stored) return undefined;
      const headerEnd = stored.indexOf('\n');
      const [requestedAt = NaN, fetchedAt = NaN] = stored
        .toString('latin1', 0, headerEnd)
        .split(' ')
        .map(Number);
      // The replica that wrote it may have a longer TTL.
      if (!(Date.now() - fetchedAt < ttlMs)) return undefined;
      try {
        const body = stored.subarray(headerEnd + 1);
        return { value: await decode(body), requestedAt, fetchedAt, bytes: body.length };
      } catch (error) {
        rethrowUnless(error, GatewayError);
        return undefined;
      }
    },
    set(key, response, body) {
      const { requestedAt, fetchedAt } = response;
      const expiration = { type: 'PX', value: requestedAt + ttlMs - Date.now() } as const;
      if (expiration.value <= 0) return;
      const stored = Buffer.concat([Buffer.from(`${requestedAt} ${fetchedAt}\n`), body]);
      void tryCommand(() => client.set(toRedisKey(key), stored, { expiration }));
    },
    async close() {
      // Commands are answered in order, so this waits for the pending writes.
      await tryCommand(() => client.ping());
      if (client.isOpen) client.destroy();
    },
  };
}
