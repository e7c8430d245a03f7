import { expect, it } from 'vitest';
import { startGateway } from '../gateway.ts';
import { createLinkedResult, repeatCase, startJourney, createPathCase } from '../fixtures/journey.ts';
import {
  createDenseJourney,
  createJourneyDataset,
  createLargeJourney,
  createTreeJourney,
} from './journeys.ts';

const DIAGRAMS = `{ journey(id: "shop") { results { mermaid: diagram svg: diagram(format: SVG) } } }`;

const createShopDataset = () =>
  createJourneyDataset(
    [
      ['a', 'b', 'c'],
      ['a', 'c'],
      ['a', 'd'],
    ],
    [
      { journeyStateIds: ['a', 'b', 'c'], journeyPath: ['a', 'a', 'b', 'c'] },
      { journeyStateIds: ['a', 'b', 'c'], journeyPath: ['a', 'b', 'a', 'b', 'a', 'c'] },
      { journeyStateIds: ['a', 'c'], testRunId: 'run-2' },
    ],
  );

async function queryDiagrams(options: Parameters<typeof startGateway>[0]) {
  return (await (await startGateway(options)).data(DIAGRAMS)).journey.results;
}

const extractEdges = (svg: string) =>
  Array.from(
    svg.matchAll(/class="label ([\w-]+)" data-from="(\w+)" data-to="(\w+)"(.*?)<\/g>/g),
    ([, kind, from, to, label]) => [kind, from, to, label.match(/[^>]+(?=<\/text>)/g).join(' / ')],
  );

it('counts conversations per move, distinguishing detours from untaken edges', async () => {
  const { mermaid, svg } = await queryDiagrams({ dataset: createShopDataset() });

  expect(mermaid).toMatchInlineSnapshot(`
    "flowchart TD
      s0("A")
      s1("B")
      s2("C")
      s3("D"):::unvisited
      s0 ==>|"2"| s1
      s0 ==>|"2 (1 already off)"| s2
      s0 -.->|"0"| s3
      s1 -.->|"1 off path"| s0
      s1 ==>|"1"| s2
      linkStyle 3 stroke:#e8590c,stroke-width:2px
      linkStyle 2 stroke:#9ca3af,stroke-width:1px,opacity:0.6
      classDef unvisited stroke-dasharray:3 3,opacity:0.6"
  `);
  expect(extractEdges(svg)).toEqual([
    ['on-path', 'a', 'b', '2'],
    ['on-path', 'a', 'c', '2 / 1 already off'],
    ['untaken', 'a', 'd', '0'],
    ['on-path', 'b', 'c', '1'],
    ['off-path', 'b', 'a', '1 off path'],
  ]);
  expect(svg).toContain('<title>Shop</title><desc>Conversations in all: 3. A to B: 2.');
  expect(svg).not.toMatch(/<style|style=|NaN/);
});

it('draws one run from its own conversations', async () => {
  const gateway = await startGateway({ dataset: createShopDataset() });

  const { journey } = await gateway.data(
    `{ journey(id: "shop") { testRun(id: "run-2") { diagram(format: SVG) } } }`,
  );

  expect(extractEdges(journey.testRun.diagram).filter(([kind]) => kind !== 'untaken')).toEqual([
    ['on-path', 'a', 'c', '1'],
  ]);
});

it('labels a deleted or blank state by its id, and truncates the middle of a long name', async () => {
  const cases = [{ journeyStateIds: ['a', 'b'], journeyPath: ['a', 'gone'] }];
  const { mermaid } = await queryDiagrams({
    dataset: createJourneyDataset([['a', 'b']], cases, { a: ' \n', b: `${'x'.repeat(5_000)}EU` }),
  });

  expect(mermaid).toContain(
    `s0("a")\n  s1("${'x'.repeat(55)}…${'x'.repeat(22)}EU"):::unvisited\n  s2("gone")`,
  );
});

it('draws the results alone when the journey cannot be read, and says what is missing', async () => {
  const gateway = await startGateway({ dataset: createShopDataset() });
  gateway.simulator.fail({ status: 403 }, { path: /journeys\/shop$/ });

  const { mermaid, svg } = (await gateway.data(DIAGRAMS)).journey.results;

  expect(mermaid).toContain('s0("a")');
  expect(extractEdges(svg)).toHaveLength(4);
  expect(mermaid).toContain('untaken edges may be missing');
  expect(svg.match(/(?<=class="note"[^>]*>)[^<]+/g).join(' ')).toContain('untaken edges may be missing.');
});

it('draws a journey with no results, and one with no states', async () => {
  expect(
    extractEdges((await queryDiagrams({ dataset: createJourneyDataset([['a', 'b']], []) })).svg),
  ).toEqual([['untaken', 'a', 'b', '0']]);
  expect((await queryDiagrams({ dataset: createJourneyDataset([], []) })).svg).toMatch(
    /^<svg [^>]*viewBox="0 0 \d+ \d+"/,
  );
});

it('keeps an intended path flowing downwards when a detour closes a cycle', async () => {
  const paths = [
    ['a', 'b', 'c'],
    ['a', 'd', 'e', 'c'],
  ];
  const { svg } = await queryDiagrams({
    dataset: createJourneyDataset(paths, [{ journeyStateIds: paths[0], journeyPath: [...paths[0], 'd'] }]),
  });

  const tops = paths[1].map((id) =>
    Number(new RegExp(`data-state="${id}"><rect x="[^"]+" y="([^"]+)"`).exec(svg)[1]),
  );
  expect(tops).toEqual(tops.toSorted((a, b) => a - b));
});

it('draws 60 states by default', async () => {
  const { svg } = await queryDiagrams({ dataset: createTreeJourney(60) });

  expect(svg.match(/data-state=/g)).toHaveLength(60);
});

it.for([
  { stateCount: 66, edgeCount: 183, isTruncated: false },
  { stateCount: 70, edgeCount: 195, isTruncated: false },
  { stateCount: 160, edgeCount: 470, isTruncated: true },
])('draws every state and the top hotspots of a dense journey: %j', async ({ isTruncated, ...size }) => {
  const { svg } = await queryDiagrams({ dataset: createDenseJourney(size) });

  expect(svg.match(/data-state=/g)).toHaveLength(size.stateCount);
  expect(extractEdges(svg).filter(([kind]) => kind === 'off-path')).toEqual([
    ['off-path', 's1', 's40', '5 off path'],
    ['off-path', 's2', 's50', '4 off path'],
    ['off-path', 's3', 's60', '3 off path'],
  ]);
  expect(extractEdges(svg).length + size.stateCount).toBeLessThanOrEqual(500);
  expect(svg.includes('too many edges to draw')).toBe(isTruncated);
});

it('rejects a journey with more states than MAX_DIAGRAM_SIZE, and returns the other fields', async () => {
  const query = `{ journey(id: "shop") { results { diagram(format: SVG) outcomes { total } } } }`;
  const startLimitedGateway = (size: string) =>
    startGateway({ dataset: createShopDataset(), settings: { MAX_DIAGRAM_SIZE: size } });

  const { data, errors, codes } = await (await startLimitedGateway('3')).query(query);

  expect(codes).toEqual(['LIMIT_EXCEEDED']);
  expect(errors[0].message).toContain('MAX_DIAGRAM_SIZE');
  expect(data.journey.results).toEqual({ diagram: null, outcomes: { total: 3 } });
  expect((await (await startLimitedGateway('4')).query(query)).errors).toBeUndefined();
});

it('limits the layouts in one request, where aliases share theirs', async () => {
  const gateway = await startGateway({ dataset: createShopDataset(), settings: { MAX_SVG_DIAGRAMS: '1' } });

  const aliased = await gateway.query(
    `{ journey(id: "shop") { results { a: diagram(format: SVG) b: diagram(format: SVG) } } }`,
  );
  const perRun = await gateway.query(
    `{ journey(id: "shop") { results { testRuns { diagram(format: SVG) } } } }`,
  );

  expect(aliased.errors).toBeUndefined();
  expect(perRun.codes).toEqual(['LIMIT_EXCEEDED']);
});

it('counts a conversation as off path only where it first diverged, as the hotspots do', async () => {
  const { results } = await startJourney({
    paths: ['abc', 'abac', 'ad'],
    cases: [
      ...repeatCase(4, createPathCase('abc', 'abd')),
      ...repeatCase(2, createPathCase('abac', 'abd')),
      // These diverge twice.
      ...repeatCase(3, createPathCase('ad', 'abd')),
      // This move is on their path, but later.
      ...repeatCase(7, createPathCase('abac', 'ac')),
      createPathCase('abc', 'ab'),
      createPathCase('abc', 'b'),
      createPathCase('abc', 'a', { status: 'ERRORED' }),
    ],
  });

  const { mermaid, svg, conformance } = await results(
    'mermaid: diagram svg: diagram(format: SVG) conformance { hotspots { count } }',
  );

  expect(conformance.hotspots.map(({ count }) => count)).toEqual([7, 4, 3, 2, 1, 1]);
  expect(extractEdges(svg).filter(([kind]) => kind !== 'untaken')).toEqual([
    ['on-path', 'a', 'b', '10 / 3 off path'],
    ['off-path', 'a', 'c', '7 off path'],
    ['off-path', 'b', 'd', '4 + 2 off path / 3 already off'],
  ]);
  expect(svg).toContain(
    'B to D: 9, of which 4 left their path here instead of going to C; 2 left their path here instead of going to A; 3 had left their path earlier.',
  );
  expect(mermaid).toContain('s0("A<br>1 errored")\n  s1("B<br>1 stopped, 1 began here")');
});

it('folds rare detours away, and draws them all when asked', async () => {
  const { data } = await startGateway({ dataset: createLargeJourney(1) });

  const { results } = (
    await data(`{ journey(id: "shop") { results {
      few: diagram all: diagram(detours: 100) none: diagram(detours: 0) svg: diagram(format: SVG)
    } } }`)
  ).journey;

  const countDetours = (mermaid: string) => mermaid.match(/-\.->\|"\d+ off path/g)?.length ?? 0;
  const [few, all] = [countDetours(results.few), countDetours(results.all)];
  expect(few).toBe(3);
  expect(all).toBeGreaterThan(20);
  expect(countDetours(results.none)).toBe(0);
  expect(results.few).toContain(`folded away: ${all - few}, each made by one conversation.`);
  expect(results.all).not.toContain('folded');
  expect(results.svg.match(/class="edge off-path folded"[^>]*display="none"/g)).toHaveLength(all - few);
});

it('draws a pooled journey that has more detours than the size limit, with its states where each run has them', async () => {
  const { data } = await startGateway({
    dataset: createLargeJourney(30),
    settings: { MAX_DIAGRAM_SIZE: '250' },
  });

  const { journey } = await data(`{ journey(id: "shop") {
    results { diagram(format: SVG) conformance { transitions { taken } } }
    first: testRun(id: "run-1") { diagram(format: SVG, shadeBy: CONFIDENT) }
    last: testRun(id: "run-30") { diagram(format: SVG, detours: 0) }
  } }`);

  const extractBoxes = ({ diagram }) =>
    diagram.match(/data-state="\w+"><rect x=\S+ y=\S+ width=\S+ height=\S+/g);
  expect(journey.results.conformance.transitions.length).toBeGreaterThan(250);
  expect(extractEdges(journey.results.diagram)).toHaveLength(44 + 12);
  expect(extractBoxes(journey.results)).toHaveLength(45);
  expect(extractBoxes(journey.first)).toEqual(extractBoxes(journey.results));
  expect(extractBoxes(journey.last)).toEqual(extractBoxes(journey.results));
});

it('names a negative number of detours before any call', async () => {
  const { tryJourney, simulator } = await startJourney({});

  const { errors, codes } = await tryJourney('results { diagram(detours: -1) }');

  expect(codes).toEqual(['BAD_USER_INPUT']);
  expect(errors[0].message).toContain('detours');
  expect(simulator.calls).toEqual([]);
});

it("shades states by Confident's verdicts without calling Patronus", async () => {
  const { results, simulator } = await startJourney({
    cases: [
      ...repeatCase(200, createPathCase('ad')),
      createPathCase('abc', 'abbc', { success: false }),
      createPathCase('abc', 'ab', { status: 'ERRORED' }),
    ],
  });

  const { shaded } = await results('shaded: diagram(shadeBy: CONFIDENT) diagram svg: diagram(format: SVG)');

  expect(shaded).toContain('s0("A<br>#60;1% of 201 failed")\n');
  expect(shaded).toContain('s1("B<br>100% of 1 failed<br>1 errored"):::failing-most');
  expect(shaded).toContain('s3("D<br>0% of 200 failed")\n');
  expect(simulator.calls.filter(({ vendor }) => vendor === 'patronus')).toEqual([]);
});

it('shades states by the answers that Patronus judged there, and says what that omits', async () => {
  const turns = ['a', 'd'].flatMap((state) => [
    { role: 'user' as const, content: `Asks at ${state}` },
    { role: 'assistant' as const, content: `Answer at ${state}` },
  ]);
  const createStateResult = (id: string, state: string, pass: boolean) =>
    createLinkedResult(id, { evaluated_model_output: `Answer at ${state}`, pass });
  const { results } = await startJourney({
    cases: repeatCase(4, createPathCase('ad', 'ad', { turns })),
    results: [
      createStateResult('c1', 'a', true),
      createStateResult('c1', 'd', false),
      createStateResult('c2', 'd', true),
      createStateResult('c3', 'd', true),
      createStateResult('c3', 'nowhere', false),
    ],
  });

  const { mermaid, svg } = await results(
    'mermaid: diagram(shadeBy: PATRONUS) svg: diagram(format: SVG, shadeBy: PATRONUS)',
  );

  expect(mermaid).toContain('s0("A<br>0% of 1 failed")\n');
  expect(mermaid).toContain('s3("D<br>33% of 3 failed"):::failing-many');
  expect(mermaid).toContain('It has results for 3 of 4. Results that fit no one turn are left out: 1.');
  expect(svg).toMatch(/class="state failing-many" data-state="d">.*?>33% of 3 failed</);
});
