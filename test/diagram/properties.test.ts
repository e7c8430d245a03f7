import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { findHotspots } from '../../src/analytics/conformance-summary.ts';
import { computeConformance } from '../../src/analytics/conformance.ts';
import { buildDiagram } from '../../src/diagram/model.ts';
import { toSvg } from '../../src/diagram/svg.ts';
import { countOffPath, countDivergences } from '../../src/diagram/traffic.ts';
import { SEEDED } from '../analytics/arbitraries.ts';

const FEWER_RUNS = { ...SEEDED, numRuns: 60 };

/** The design lacks `x` and `y`, as it would deleted states. */
const DESIGNED = ['a', 'b', 'c', 'd'];
const pathArbitrary = fc.array(fc.constantFrom(...DESIGNED, 'x', 'y'), { maxLength: 6 });
const casesArbitrary = fc.array(
  fc.record({
    intendedPath: pathArbitrary,
    actualPath: pathArbitrary,
    status: fc.constantFrom('COMPLETED', 'ERRORED'),
  }),
  { maxLength: 20 },
);
const designArbitrary = fc
  .array(fc.record({ from: fc.constantFrom(...DESIGNED), to: fc.constantFrom(...DESIGNED) }), {
    maxLength: 8,
  })
  .map((edges) => ({ stateNames: new Map(DESIGNED.map((id) => [id, id])), edges }));

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

it('shows every conversation of every hotspot exactly once', () => {
  const property = fc.property(casesArbitrary, designArbitrary, (cases, design) => {
    const { states, edges } = buildDiagram('j', cases, { design, detours: Infinity, maxSize: Infinity });

    const shown = [
      ...edges.map(countDivergences),
      ...states.map((state) => state.stopped + state.startedOffPath),
    ];
    expect(sum(shown)).toBe(
      sum(findHotspots(cases, computeConformance).map(({ testCases }) => testCases.length)),
    );
    for (const edge of edges) expect(countOffPath(edge)).toBeLessThanOrEqual(edge.taken);
  });
  fc.assert(property, SEEDED);
});

it("keeps within the size limit, and keeps the design's states in place, whatever the conversations", () => {
  const extractPositions = (svg: string) => svg.match(/data-state="[a-d]"><rect x=\S+ y=\S+/g);
  const property = fc.property(
    casesArbitrary,
    designArbitrary,
    fc.nat(5),
    fc.integer({ min: 12, max: 30 }),
    (cases, design, detours, maxSize) => {
      const diagram = buildDiagram('j', cases, { design, detours, maxSize });
      const svg = toSvg(diagram);

      expect(diagram.states.length + diagram.edges.length + diagram.folded.length).toBeLessThanOrEqual(
        maxSize,
      );
      expect(svg).not.toMatch(/NaN|Infinity/);
      expect(extractPositions(svg)).toEqual(
        extractPositions(toSvg(buildDiagram('j', [], { design, detours, maxSize }))),
      );
    },
  );
  fc.assert(property, FEWER_RUNS);
});
