import { vi } from 'vitest';

/** For each vendor, a query that takes exactly one call to it. */
export const ONE_CALL = {
  confident: '{ journey(id: "journey-1") { results { outcomes { total } } } }',
  patronus: '{ evaluationResults(first: 5) { nodes { id } } }',
};

export const JOIN = `{ journey(id: "journey-1") { results {
  testCases(first: 10000) { nodes { id evaluations { id } } }
} } }`;

/** Takes one search, which no other `app` shares. */
export const createSearchQuery = (app: string | number) =>
  `{ evaluationResults(filter: { app: "${app}" }) { nodes { id } } }`;

/** Takes one call to Confident for each of the dataset's journeys, and one to list them. */
export const EVERY_JOURNEY = '{ journeys { results { outcomes { total } } } }';

export const times = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));

/** Retries `check` until it passes, with a timeout long enough for a busy machine. */
export const eventually = <Value>(check: () => Value | Promise<Value>) =>
  vi.waitFor(check, { timeout: 20_000, interval: 20 });
