import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { suggestPolicy } from '../../../src/cli/review/policy-suggestion.ts';
import { parsePolicy } from '../../../src/policy/parse.ts';
import { startGateway } from '../../gateway.ts';
import { runCli, createTempDirectory } from '../../process.ts';
import {
  createCases,
  buildDataset,
  createPassingCases,
  type Case,
  type Run,
} from '../../schema/review/releases.ts';
import { CONFIDENT_ONLY } from './fixtures.ts';

/** Returns a gate whose working directory has `policy`, and a function that appends a hold's suggestion to it. */
async function startProject(history: (Run | Case[])[], policy = '') {
  const dataset = buildDataset(history);
  const { url, simulator } = await startGateway({
    dataset,
    settings: dataset.results.length > 0 ? {} : CONFIDENT_ONLY,
  });
  const directory = createTempDirectory();
  const writePolicy = (text: string) => writeFileSync(join(directory, 'evalgraph.yaml'), text);
  writePolicy(policy);
  const runGate = (...args: string[]) => runCli(['gate', '--url', url, ...args], {}, directory);

  async function acceptHold(...args: string[]) {
    const { code, stdout } = await runGate(...args);
    expect(code).toBe(1);
    const suggestion = stdout.slice(stdout.indexOf('# To accept'));
    writePolicy(`${policy}\n${suggestion}`);
    return suggestion;
  }
  return { runGate, acceptHold, writePolicy, simulator };
}

it("accepts a branch's fall in its next commit and after its merge, but not a further fall", async () => {
  const createRun = (identifier: string, passedCount: number) => ({
    identifier,
    cases: createPassingCases(passedCount, 40),
  });
  const history = [createRun('main@a', 40), createRun('main@b', 40), createRun('fix@c', 28)];
  const { runGate, acceptHold, simulator } = await startProject(history, 'mainline: main@*');

  expect(await acceptHold('--run', 'fix@c')).toContain(
    '\naccept:\n  - { release: run-3, journey: j } # fix@c\n',
  );

  const exitCodes = [];
  for (const run of [createRun('fix@d', 28), createRun('main@e', 28), createRun('main@f', 10)]) {
    history.push(run);
    simulator.setDataset(buildDataset(history));
    exitCodes.push((await runGate('--run', run.identifier)).code);
  }
  expect(exitCodes).toEqual([0, 0, 1]);
});

it('accepts a fall that only all journeys together show', async () => {
  const createJourneys = (passedCount: number) =>
    [...'jklmnopqrs'].flatMap((journey) => createPassingCases(passedCount, 20, { journey }));
  const { runGate, acceptHold } = await startProject([createJourneys(20), createJourneys(17)]);

  expect(await acceptHold()).toMatch(/\naccept:\n {2}- \{ release: run-2 \} # v2\n$/);

  expect(await runGate()).toMatchObject({ code: 0 });
});

it('allows a missed minimum and a critical failure until a date', async () => {
  const release = createCases(20, (index) => ({
    metrics: { 'Tone, formal': index > 0 },
    criteria: { 'patronus:no-pii': index > 1 },
  }));
  const policy = 'critical: no-pii\nminimums: { "Tone, formal": 99% }';
  const { runGate, acceptHold, writePolicy } = await startProject([release, release], policy);

  const suggestion = await acceptHold();

  expect(suggestion).toMatch(/kind: critical-failed, metric: patronus:no-pii, journey: j, until: \d{4}-/);
  expect(await runGate()).toMatchObject({ code: 0 });
  writePolicy(`${policy}\n${suggestion.replace(/until: [\d-]+/g, 'until: 2020-01-01')}`);
  expect(await runGate()).toMatchObject({ code: 1 });
});

it('writes any id and name as one printable line of YAML that parses to it', () => {
  const text = fc
    .oneof(
      fc.string({ unit: 'binary' }),
      fc.string({ unit: fc.constantFrom(...'a1 :#,"\'{}[]*-@/\n\u00a0\u202e') }),
    )
    .filter((value) => value !== '' && value === value.trim());
  fc.assert(
    fc.property(text, text, (id, identifier) => {
      const journey = {
        journey: { id },
        candidateRuns: [{ testRunId: id, identifier }],
        findings: [{ blocking: true, isAcceptable: true }],
      };

      const suggestion = suggestPolicy({ findings: [], journeys: [journey] }, 0);

      expect(suggestion).toMatch(/^accept:\n\P{C}+$/u);
      expect(parsePolicy(suggestion, 'evalgraph.yaml')).toEqual({ accept: [{ release: id, journeyId: id }] });
    }),
    { seed: 1, numRuns: 300 },
  );
});
