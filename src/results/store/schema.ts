/** `PRAGMA application_id` of every store: "evgr" in ASCII. */
export const APPLICATION_ID = 0x65766772;

/**
 * The SQL at index `n` takes a store from schema version `n` to `n + 1`. A released entry never changes:
 * append a new one, and test it against the earlier versions' files in `test/fixtures`.
 *
 * A vendor's timestamp is two columns, `*_ms` since 1970 and `*_ns` within that millisecond, because one 64-bit
 * integer cannot hold its range. Our own timestamps, `*_at`, are milliseconds since 1970.
 */
export const MIGRATIONS: readonly string[] = [
  `
  -- The fields that many Patronus results share, as JSON under the vendor's names.
  CREATE TABLE attributes (id INTEGER PRIMARY KEY, json TEXT NOT NULL UNIQUE) STRICT;

  CREATE TABLE results (
    created_ms INTEGER NOT NULL,
    created_ns INTEGER NOT NULL,
    id TEXT NOT NULL,
    attributes_id INTEGER NOT NULL,
    score REAL,
    seconds REAL,
    tokens INTEGER,
    read_at REAL NOT NULL,
    test_case_id TEXT,
    -- A JSON object, without the link tag.
    tags TEXT,
    input_hash INTEGER,
    output_hash INTEGER,
    prompt_hash TEXT,
    -- A JSON object from each parameter's name to the hash of its value.
    param_hashes TEXT,
    PRIMARY KEY (created_ms, created_ns, id)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX results_by_test_case ON results (test_case_id) WHERE test_case_id IS NOT NULL;

  -- Test cases ('' for none) seen with a result that has no usable id or time, and so is not in "results".
  CREATE TABLE unstorable (
    test_case_id TEXT NOT NULL,
    -- Whether it had a decode error, and did not merely lack a time.
    is_invalid INTEGER NOT NULL,
    PRIMARY KEY (test_case_id, is_invalid)
  ) STRICT, WITHOUT ROWID;

  -- Each filter, without time bounds, under which results were read.
  CREATE TABLE scopes (id INTEGER PRIMARY KEY, filter TEXT NOT NULL UNIQUE, sample TEXT) STRICT;

  -- Every result of the scope that was dated in [from, to) at read_at is stored.
  CREATE TABLE ranges (
    scope_id INTEGER NOT NULL,
    from_ms INTEGER NOT NULL,
    from_ns INTEGER NOT NULL,
    to_ms INTEGER NOT NULL,
    to_ns INTEGER NOT NULL,
    read_at REAL NOT NULL
  ) STRICT;
  CREATE INDEX ranges_by_end ON ranges (scope_id, to_ms);

  -- Every result of the scope that the test case had at read_at is stored.
  CREATE TABLE complete_test_cases (
    test_case_id TEXT NOT NULL,
    scope_id INTEGER NOT NULL,
    read_at REAL NOT NULL,
    PRIMARY KEY (test_case_id, scope_id)
  ) STRICT, WITHOUT ROWID;

  -- Every result of the scope that arrived between started_at and synced_at is stored.
  CREATE TABLE cursors (
    scope_id INTEGER NOT NULL,
    started_at REAL NOT NULL,
    synced_at REAL NOT NULL,
    marks TEXT NOT NULL,
    PRIMARY KEY (scope_id, started_at)
  ) STRICT, WITHOUT ROWID;

  -- Lets a reader detect that any process evicted results while it was reading.
  CREATE TABLE evictions (count INTEGER NOT NULL) STRICT;
  INSERT INTO evictions VALUES (0);

  -- The Confident test cases of a journey whose last update was in [from_ms, to_ms) at read_at.
  CREATE TABLE test_case_windows (
    journey_id TEXT NOT NULL,
    from_ms INTEGER NOT NULL,
    to_ms INTEGER NOT NULL,
    read_at REAL NOT NULL,
    json TEXT NOT NULL
  ) STRICT;
  CREATE INDEX windows_by_end ON test_case_windows (journey_id, to_ms);
  CREATE INDEX windows_by_read ON test_case_windows (read_at);

  -- The metric verdicts and scores of each test case of a finished Confident run.
  CREATE TABLE run_outcomes (run_id TEXT PRIMARY KEY, read_at REAL NOT NULL, json TEXT NOT NULL) STRICT;
  CREATE INDEX outcomes_by_read ON run_outcomes (read_at);

  -- The newest part of Confident's run list, without summaries, as one row.
  CREATE TABLE run_list (id INTEGER PRIMARY KEY CHECK (id = 1), read_at REAL NOT NULL, json TEXT NOT NULL) STRICT;
  `,
];
