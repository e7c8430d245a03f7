import {
  createResult,
  createTestCase,
  type Dataset,
  type SimulatedCase,
} from '../../src/simulator/dataset.ts';
import { createRun } from '../fixtures/journey.ts';

/** One journey, `shop`, with one run. A state with no entry in `names` is named after its id. */
export function createJourneyDataset(
  paths: string[][],
  cases: Partial<SimulatedCase>[],
  names: Record<string, string> = {},
): Dataset {
  const moves = new Map(
    paths.flatMap((path) =>
      path.slice(1).map((to, index) => [`${path[index]} ${to}`, { from: path[index], to, when: '' }]),
    ),
  );
  return {
    journeys: [
      {
        id: 'shop',
        name: names.shop ?? 'Shop',
        states: [...new Set(paths.flat())].map((id) => ({ id, name: names[id] ?? id.toUpperCase() })),
        edges: [...moves.values()],
        paths,
        testCases: cases.map((item, index) => createTestCase({ testCaseId: `case-${index}`, ...item })),
      },
    ],
    testRuns: [{ id: 'run-1', createdAt: '2026-11-01T09:00:00Z', identifier: 'v1', status: 'COMPLETED' }],
    results: [],
  };
}

/** A binary tree with a test case for each leaf, of which every fifth diverges. */
export function createTreeJourney(states: number): Dataset {
  const getPath = (index: number): string[] => [...(index > 0 ? getPath((index - 1) >> 1) : []), `s${index}`];
  const indexes = Array.from({ length: states }, (_, index) => index);
  const paths = indexes.slice(states >> 1).map(getPath);
  return createJourneyDataset(
    paths,
    paths.map((path, index) => ({
      journeyStateIds: path,
      ...(index % 5 === 1 && {
        journeyPath: [...path.slice(0, -1), paths[index - 1].at(-1)],
        success: false,
      }),
    })),
    Object.fromEntries(indexes.map((index) => [`s${index}`, `Customer confirms step ${index}`])),
  );
}

/** A chain of states with shortcuts, a passing test case for each edge, and hotspots of 5, 4 and 3 conversations. */
export function createDenseJourney({ stateCount, edgeCount }: { stateCount: number; edgeCount: number }) {
  const paths = [1, 2, 3]
    .flatMap((step) =>
      Array.from({ length: stateCount - step }, (_, from) => [`s${from}`, `s${from + step}`]),
    )
    .slice(0, edgeCount);
  const hotspots = [1, 2, 3].flatMap((from) =>
    Array.from({ length: 6 - from }, () => ({
      journeyStateIds: [`s${from}`, `s${from + 1}`],
      journeyPath: [`s${from}`, `s${30 + 10 * from}`],
      success: false,
    })),
  );
  return createJourneyDataset(paths, [...paths.map((journeyStateIds) => ({ journeyStateIds })), ...hotspots]);
}

/** The parent of each of the 12 states that have children. */
const PARENT_INDEXES = [-1, 0, 1, 1, 1, 2, 3, 4, 5, 6, 7, 8];

/**
 * 45 states and 33 paths, with 10 test cases on each in every run. The path to `s41` is the worst, and three of its
 * conversations stop short. Each run has about 30 detours of its own.
 */
export function createLargeJourney(runs = 2): Dataset {
  const getParentIndex = (index: number) => PARENT_INDEXES[index] ?? 2 + (index % 10);
  const getPath = (index: number): string[] =>
    index < 0 ? [] : [...getPath(getParentIndex(index)), `s${index}`];
  const paths = Array.from({ length: 33 }, (_, index) => getPath(12 + index));
  const worst = 41 - 12;

  const createTestCases = (number: number) =>
    paths.flatMap((path, index) =>
      Array.from({ length: 10 }, (_, caseIndex) => {
        const detourStateId = `s${12 + ((index * 7 + number * 5 + 1) % 33)}`;
        const diverges = caseIndex === 9 || (index % 11 === 0 && caseIndex > 5);
        const stops = index === worst && caseIndex < 3;
        return {
          testRunId: `run-${number}`,
          journeyStateIds: path,
          journeyPath: [...path.slice(0, -1), ...(stops ? [] : [diverges ? detourStateId : path.at(-1)])],
          success: caseIndex >= (index === worst ? 8 : index % 4),
        };
      }),
    );
  const numbers = Array.from({ length: runs }, (_, index) => index + 1);
  const topics = [
    'Asks about billing',
    'Confirms the delivery address',
    'Escalates',
    'Gives an order number',
  ];
  const names = Object.fromEntries(
    Array.from({ length: 45 }, (_, index) => [`s${index}`, `${topics[index % 4]} ${index}`]),
  );
  return {
    ...createJourneyDataset(paths, numbers.flatMap(createTestCases), names),
    testRuns: numbers.map((item) => createRun(item)),
  };
}

/** Each has characters that are syntax in HTML, XML or Mermaid. */
export const MARKUP_NAMES = [
  '<b>bold</b> &amp;',
  '<img src=x onerror=alert(1)>',
  '</text></svg>]]>',
  `"double" 'single'`,
  'a"] --> b["c',
  'end',
  'direction LR',
  '%%{init: {}}%%',
  '`**code**` $$x$$',
  '1. fa:fa-user #35;',
  'style a fill:#f00;',
  'back\\nslash | pipe',
  'two\nlines',
  '👩‍👩‍👧 返金 مرحبا',
  'ﬂ°°60¶ß',
];

/** Every name in a journey of one path, and all of them at once in each other text that a vendor sends. */
export function createMarkupJourney(): Dataset {
  const text = MARKUP_NAMES.join(' ');
  const path = MARKUP_NAMES.map((_name, index) => `<"${index}'&>`);
  const dataset = createJourneyDataset(
    [path],
    [
      {
        name: text,
        journeyStateIds: path,
        success: false,
        turns: [{ role: 'user', content: text }],
        metrics: [{ name: 'Tone', score: 0, threshold: 1, success: false, reason: text }],
      },
    ],
    { shop: MARKUP_NAMES[1], ...Object.fromEntries(path.map((id, index) => [id, MARKUP_NAMES[index]])) },
  );
  return {
    ...dataset,
    results: [createResult({ pass: false, explanation: text, tags: { confident_test_case_id: 'case-0' } })],
  };
}
