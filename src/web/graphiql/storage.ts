import type { Tab } from './url-state.ts';

const TABS_KEY = 'graphiql:tabState';

/** The lists that GraphiQL saves, each under a key of its own and inside an object. */
const LIST_FIELDS: Partial<Record<string, string>> = {
  [TABS_KEY]: 'tabs',
  'graphiql:queries': 'queries',
  'graphiql:favorites': 'favorites',
};

type StoredLists = Partial<Record<string, Tab[]>>;

const getContentKey = ({ query, variables }: Tab) => JSON.stringify([query ?? '', variables ?? '']);

function parseList(json: string | null, field: string): Tab[] {
  return (JSON.parse(json ?? '{}') as StoredLists)[field] ?? [];
}

/** Defaults to `examples`. Ids are reassigned, since two browser tabs can each store an edit under the same id. */
function loadTabs(examples: readonly string[]) {
  const saved = JSON.parse(localStorage.getItem(TABS_KEY) ?? 'null') as {
    tabs: Tab[];
    activeTabIndex: number;
  } | null;
  const tabs =
    saved?.tabs ??
    examples.map((query) => ({ query, variables: null, title: /^query (\w+)/m.exec(query)?.[1] }));
  const blank = { headers: null, operationName: null, response: null };
  return {
    activeTabIndex: saved?.activeTabIndex ?? 0,
    tabs: tabs.map((tab, index) => ({ ...blank, ...tab, id: String(index) })),
  };
}

/**
 * GraphiQL reads each list once and then overwrites it, so two browser tabs would lose each other's
 * writes. Here a write replaces only the entries that this browser tab has read, and preserves the others.
 */
export function createStorage(examples: readonly string[]) {
  const lastSeen = new Map<string, string | null>();
  const initialState = loadTabs(examples);

  function mergeLists(key: string, json: string, field: string): string {
    const own = parseList(json, field);
    const known = new Set([...own, ...parseList(lastSeen.get(key) ?? null, field)].map(getContentKey));
    const others = parseList(localStorage.getItem(key), field).filter(
      (entry) => !known.has(getContentKey(entry)),
    );
    lastSeen.set(key, json);
    // The history would otherwise persist each request's headers, which can hold API keys.
    const withoutHeaders = [...own, ...others].map((entry) => ({
      ...entry,
      headers: key === TABS_KEY ? null : undefined,
    }));
    return JSON.stringify({ ...(JSON.parse(json) as StoredLists), [field]: withoutHeaders });
  }

  const storage = {
    getItem(key: string) {
      const json = key === TABS_KEY ? JSON.stringify(initialState) : localStorage.getItem(key);
      lastSeen.set(key, json);
      return json;
    },
    setItem(key: string, json: string) {
      const field = LIST_FIELDS[key];
      localStorage.setItem(key, field ? mergeLists(key, json, field) : json);
    },
    removeItem: (key: string) => localStorage.removeItem(key),
    clear() {
      for (const key of Object.keys(localStorage))
        if (key.startsWith('graphiql:')) localStorage.removeItem(key);
    },
  };
  return {
    storage,
    lastActive: initialState.tabs[initialState.activeTabIndex] ?? { query: null, variables: null },
  };
}
