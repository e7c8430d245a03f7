import { existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';
import { GatewayError } from '../../errors.ts';
import { DAY_MS } from '../../instant.ts';
import { BYTES_PER_MB } from '../../limits.ts';
import { isStrict, type Freshness } from '../freshness.ts';
import { APPLICATION_ID, MIGRATIONS } from './schema.ts';

/** In a persistent store, a record that was last read at a greater age is not read again. */
export const ARCHIVE_AGE_MS = 2 * DAY_MS;

/** How long to wait for another process's transaction, which writes one page of results. */
const BUSY_TIMEOUT_MS = 10_000;
const PAGE_CACHE_KB = 16_384;
/** A larger file takes too long to check at every start, so its damage is detected by the read that meets it. */
const MAX_CHECKED_BYTES = 32 * BYTES_PER_MB;

const SQLITE = { BUSY: 5, READONLY: 8, IOERR: 10, CORRUPT: 11, FULL: 13, CANTOPEN: 14, NOTADB: 26 };
const DAMAGED = 'is damaged. Delete it, and evalgraph will read the vendor again';
const NOT_WRITABLE = 'cannot be written. Check that its directory is writable by this user';
const HINT_BY_SQLITE_CODE = new Map([
  [SQLITE.BUSY, 'is locked by another process. Try again'],
  [SQLITE.READONLY, NOT_WRITABLE],
  [SQLITE.CANTOPEN, NOT_WRITABLE],
  [SQLITE.IOERR, 'met an I/O error. Check that its disk has free space, or lower STORE_MAX_MB'],
  [SQLITE.FULL, 'is on a full disk. Free some space, or lower STORE_MAX_MB'],
  [SQLITE.CORRUPT, DAMAGED],
  [SQLITE.NOTADB, DAMAGED],
]);

/** The primary result code is the low byte of the extended one. */
const getSqliteCode = (error: unknown) => ((error as { errcode?: number } | null)?.errcode ?? 0) & 0xff;

export interface StoreOptions {
  /** A file, `''` for a temporary database on disk, or `':memory:'`. */
  readonly path: string;
  readonly maxBytes: number;
}

/** One vendor account's SQLite database. Its storage failures are thrown as `STORE_UNAVAILABLE`. */
export class Store {
  readonly isPersistent: boolean;
  readonly #options: StoreOptions;
  readonly #database: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  /** Set once the file is found damaged, after which it is neither read nor written. */
  #damage: GatewayError | undefined;

  constructor(options: StoreOptions) {
    const { path } = options;
    this.#options = options;
    this.isPersistent = path !== '' && path !== ':memory:';
    this.#database = this.#translateErrors(() => {
      if (this.isPersistent) createPrivateFile(path);
      return new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS });
    });
    try {
      this.#translateErrors(() => this.#initialize());
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Whether the owner of the tables should evict its oldest rows. */
  get isOverLimit(): boolean {
    return this.usedRatio > 1;
  }

  get usedRatio(): number {
    const getUsedPages = () => this.#getPragma('page_count') - this.#getPragma('freelist_count');
    return this.read(() => getUsedPages() * this.#getPragma('page_size')) / this.#options.maxBytes;
  }

  /** Whether a record dated `createdMs` and last read at `readAt` satisfies `freshness.deletionsSince`. */
  isFresh(freshness: Freshness, readAt: number, createdMs: number): boolean {
    return readAt >= freshness.deletionsSince || createdMs < this.getArchiveEndMs(freshness, readAt);
  }

  /** Of the records last read at `readAt`, those dated before the returned time are archived. */
  getArchiveEndMs(freshness: Freshness, readAt: number): number {
    return this.isPersistent && !isStrict(freshness) ? Math.floor(readAt) - ARCHIVE_AGE_MS : -Infinity;
  }

  /** Returns a cached statement. Use it inside `read` or `write`, which translate its errors. */
  prepare(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.#database.prepare(sql));
  }

  /** Returns each row as an array of its columns. */
  all(sql: string, ...parameters: SQLInputValue[]): unknown[][] {
    return this.read(() => {
      const statement = this.prepare(sql);
      statement.setReturnArrays(true);
      return statement.all(...parameters) as unknown as unknown[][];
    });
  }

  get(sql: string, ...parameters: SQLInputValue[]): unknown[] | undefined {
    return this.all(sql, ...parameters)[0];
  }

  run(sql: string, ...parameters: SQLInputValue[]): void {
    this.write(() => this.prepare(sql).run(...parameters));
  }

  /** Runs the synchronous `action` on one snapshot. */
  read<Result>(action: () => Result): Result {
    return this.#runTransaction('BEGIN', action);
  }

  /** Runs the synchronous `action` atomically. It may be nested in `write`, but not in `read`. */
  write<Result>(action: () => Result): Result {
    return this.#runTransaction('BEGIN IMMEDIATE', action);
  }

  /** Reads every page of the file, and throws if any is damaged. */
  checkIntegrity(): void {
    const report = this.read(() => this.prepare('PRAGMA quick_check(1)').get());
    if (report?.quick_check !== 'ok') throw (this.#damage = this.createError(DAMAGED));
  }

  createError(hint: string): GatewayError {
    const name = this.isPersistent ? `store ${basename(this.#options.path)} in DATA_DIR` : 'temporary store';
    return new GatewayError('STORE_UNAVAILABLE', `The ${name} ${hint}.`);
  }

  close(): void {
    if (this.#database.isOpen) this.#database.close();
  }

  /** Writes nothing until the file is known to be an intact store of a supported version. */
  #initialize() {
    const { path } = this.#options;
    const version = this.read(() => this.#getVersion());
    if (this.isPersistent && statSync(path).size <= MAX_CHECKED_BYTES) this.checkIntegrity();
    if (this.isPersistent) this.#enableWriteAheadLog();
    else this.#database.exec('PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF');
    this.#database.exec(`PRAGMA temp_store = ${path === '' ? 'FILE' : 'MEMORY'}`);
    this.#database.exec(`PRAGMA cache_size = -${PAGE_CACHE_KB}`);
    if (version === MIGRATIONS.length) return;
    this.write(() => {
      // Another process may have migrated the file since `version` was read.
      for (const sql of MIGRATIONS.slice(this.#getVersion())) this.#database.exec(sql);
      this.#database.exec(`PRAGMA application_id = ${APPLICATION_ID}`);
      this.#database.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }

  #getVersion(): number {
    const version = this.#getPragma('user_version');
    const isEmpty = !this.prepare('SELECT 1 FROM sqlite_schema').get();
    if (!isEmpty && this.#getPragma('application_id') !== APPLICATION_ID) throw this.createError(DAMAGED);
    if (version <= MIGRATIONS.length) return version;
    throw this.createError(
      `has schema version ${version}, and this evalgraph supports up to ${MIGRATIONS.length}. Upgrade evalgraph, or use another DATA_DIR`,
    );
  }

  /** SQLite does not wait for this lock, so one of two processes that create a file together must retry. */
  #enableWriteAheadLog() {
    for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ;) {
      try {
        this.#database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL');
        return;
      } catch (error) {
        if (getSqliteCode(error) !== SQLITE.BUSY || Date.now() > deadline) throw error;
      }
    }
  }

  #getPragma(name: string): number {
    return this.prepare(`PRAGMA ${name}`).get()?.[name] as number;
  }

  #runTransaction<Result>(begin: string, action: () => Result): Result {
    if (this.#damage) throw this.#damage;
    const database = this.#database;
    if (!database.isOpen) throw this.createError('is closed');
    if (database.isTransaction) return action();
    return this.#translateErrors(() => {
      database.exec(begin);
      try {
        const result = action();
        database.exec('COMMIT');
        return result;
      } finally {
        // SQLite has already rolled back after some errors, such as a full disk.
        if (database.isTransaction) database.exec('ROLLBACK');
      }
    });
  }

  #translateErrors<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (error) {
      const { syscall, code = '' } = error as NodeJS.ErrnoException;
      const hint = syscall ? `${NOT_WRITABLE} (${code})` : HINT_BY_SQLITE_CODE.get(getSqliteCode(error));
      if (hint === undefined) throw error;
      if (hint === DAMAGED) this.#damage = this.createError(hint);
      throw this.createError(hint);
    }
  }
}

/** An existing file is not opened, because closing it would release this process's SQLite locks on it. */
function createPrivateFile(path: string) {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(path, '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (!existsSync(path)) throw error;
  }
}
