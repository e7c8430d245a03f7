import type { LimitFunction } from 'p-limit';
import type { Sources } from '../cache/store.ts';
import type { Instant } from '../instant.ts';
import type { SearchPage } from '../vendors/patronus/search.ts';
import type { Row } from '../vendors/patronus/wire.ts';
import type { BackdatedRecord } from './backdated.ts';
import type { ListedRun } from './cost.ts';
import type { CoverageTable } from './store/coverage-table.ts';
import type { ResultTable } from './store/result-table.ts';
import type { Store } from './store/store.ts';

/** What the requests of one process share about a scope. Each `run…` is a mutex. */
export interface ScopeState {
  readonly runOpening: LimitFunction;
  readonly runSync: LimitFunction;
  readonly runRound: LimitFunction;
  /** The lookups since the last scan. Many small batches may each prefer them, though one scan would serve all. */
  lookupCount: number;
  backdated?: BackdatedRecord;
}

/** One Patronus account's part of the process. */
export interface AccountState {
  readonly store: Store;
  readonly results: ResultTable;
  readonly coverage: CoverageTable;
  readonly scopeStates: Map<number, ScopeState>;
}

/** What one request brings to a read. */
export interface RequestAccess {
  /** It must not read the response cache, since the store dates a page by when it was requested. */
  readonly searchPage: SearchPage;
  readonly cachedSearchPage: SearchPage;
  readonly linkTag: string;
  readonly startedAt: number;
  readonly signal: AbortSignal;
  readonly runs: {
    /** Undefined if Confident cannot date the run, which must not fail a join. */
    getStart(runId: string): Promise<Instant | undefined>;
    /** The runs that the request has listed so far, at no cost. */
    listKnown(): ListedRun[];
  };
  readonly getCallsLeft: () => number;
  /** Called for each result whose texts the request will hold. It may throw, at a limit. */
  readonly onRetained: (row: Row) => void;
  readonly onPlan: (plan: 'remembered' | 'sweep' | 'abandoned_sweep' | 'lookup') => void;
  /** If the query's result may be cached, what it was read from. */
  readonly sources: Sources | undefined;
}

export type ReadContext = AccountState & RequestAccess;
