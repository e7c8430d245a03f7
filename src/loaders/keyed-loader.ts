import DataLoader from 'dataloader';

/** Runs `load` for every key concurrently. A key that fails yields its error and does not affect the others. */
export const settleAll = <Key, Value>(keys: readonly Key[], load: (key: Key) => Promise<Value>) =>
  Promise.all(
    keys.map(async (key) => {
      try {
        return await load(key);
      } catch (error) {
        return error as Error;
      }
    }),
  );

/**
 * Creates a loader for calls that a vendor cannot batch. Each distinct key is loaded once, and the values resolve
 * together, so that the loads which depend on them fall into one batch too.
 */
export const createKeyedLoader = <Key, Value>(
  load: (key: Key) => Promise<Value>,
  cacheKeyFn: (key: Key) => string = String,
) => new DataLoader((keys: readonly Key[]) => settleAll(keys, load), { cacheKeyFn });
