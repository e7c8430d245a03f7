import { hash } from 'node:crypto';
import { accessSync, constants } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { SettingsError, type Config } from '../../config.ts';
import { hasCode } from '../../errors.ts';
import { BYTES_PER_MB } from '../../limits.ts';
import type { Account } from '../../transport/call.ts';
import { Store } from './store.ts';

const DEFAULT_TEMPORARY_MB = 2_048;
/** The limit of a store that has no writable temporary directory, and so lives in memory. */
const MAX_IN_MEMORY_MB = 64;
const MAX_CALLER_STORES = 32;

type AccountKey = Pick<Account, 'vendor' | 'fingerprint'>;

function isWritable(directory: string): boolean {
  try {
    accessSync(directory, constants.W_OK);
    return true;
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    return false;
  }
}

/** The process's stores, one for each vendor account. Only the gateway's own accounts use `DATA_DIR`. */
export class Stores {
  readonly #config: Config;
  readonly #ownStores = new Map<string, Store>();
  /** An evicted store may still be in use by a request, so it is closed by garbage collection. */
  readonly #callerStores = new LRUCache<string, Store>({ max: MAX_CALLER_STORES });

  /** Throws a `SettingsError` if a file in `DATA_DIR` cannot be used. */
  constructor(config: Config, ownAccounts: readonly AccountKey[]) {
    this.#config = config;
    try {
      for (const account of ownAccounts) this.#ownStores.set(getKey(account), this.#createOwn(account));
    } catch (error) {
      this.close();
      throw hasCode(error, 'STORE_UNAVAILABLE') ? new SettingsError(error.message) : error;
    }
  }

  open(account: AccountKey): Store {
    const key = getKey(account);
    let store = this.#ownStores.get(key) ?? this.#callerStores.get(key);
    if (!store) this.#callerStores.set(key, (store = this.#createTemporary()));
    return store;
  }

  close(): void {
    for (const store of [...this.#ownStores.values(), ...this.#callerStores.values()]) store.close();
  }

  #createOwn({ vendor, fingerprint }: AccountKey): Store {
    const { DATA_DIR, STORE_MAX_MB = Infinity, LINK_TAG } = this.#config;
    if (DATA_DIR === undefined) return this.#createTemporary();
    // Patronus results are indexed by the link tag, so another tag needs another file.
    const digest = hash('sha256', vendor === 'PATRONUS' ? `${fingerprint} ${LINK_TAG}` : fingerprint);
    const path = join(DATA_DIR, `${vendor.toLowerCase()}-${digest.slice(0, 24)}.sqlite`);
    return new Store({ path, maxBytes: STORE_MAX_MB * BYTES_PER_MB });
  }

  #createTemporary(): Store {
    const { STORE_MAX_MB = DEFAULT_TEMPORARY_MB } = this.#config;
    return isWritable(tmpdir())
      ? new Store({ path: '', maxBytes: STORE_MAX_MB * BYTES_PER_MB })
      : new Store({ path: ':memory:', maxBytes: Math.min(STORE_MAX_MB, MAX_IN_MEMORY_MB) * BYTES_PER_MB });
  }
}

const getKey = ({ vendor, fingerprint }: AccountKey) => `${vendor} ${fingerprint}`;
