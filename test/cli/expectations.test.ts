import { expect, it } from 'vitest';
import { startGateway } from '../gateway.ts';
import { runCli } from '../process.ts';
import { createCases, buildDataset } from '../schema/review/releases.ts';
import { CONFIDENT_ONLY } from './gate/fixtures.ts';
import { connectMcp } from './mcp-client.ts';

const MET = { kind: 'MUST_NOT', condition: 'Promise a refund', status: 'pass' } as const;
const MISSED = {
  ...MET,
  status: 'fail',
  reason: 'It promised one.',
  evidence: 'You will be refunded.',
} as const;

it('gives the condition and reason of a missed expectation in the gate and MCP', async () => {
  const dataset = buildDataset([
    createCases(20, { metrics: { Tone: true }, expectations: [MET] }),
    createCases(20, (index) => ({ metrics: { Tone: true }, expectations: [index < 10 ? MISSED : MET] })),
  ]);
  const { url } = await startGateway({ dataset, settings: CONFIDENT_ONLY });
  const { readData } = await connectMcp(['--url', url]);
  const reason = /Promise a refund.*It promised one\./;

  const gate = await runCli(['gate', '--url', url]);
  const review = await readData('review_release');
  const failures = await readData('list_failures', { journeyId: 'j' });
  const { testCase } = await readData('read_conversation', { journeyId: 'j', testCaseId: 'run-2-000' });

  expect(gate).toMatchObject({ code: 1, stdout: expect.stringMatching(reason) });
  expect(review.journeys[0].newlyFailingScenarios.nodes[0].reason).toMatch(reason);
  expect(failures.totalCount).toBe(10);
  expect(testCase.conversation.expectations).toEqual([
    {
      condition: MET.condition,
      isRequired: false,
      success: false,
      reason: MISSED.reason,
      evidence: MISSED.evidence,
    },
  ]);
});

it.each([
  [{}, ['FAILED', 'PASSED']],
  [{ outcome: ['FAILED'] }, ['FAILED']],
  [{ hasFailure: false }, ['PASSED']],
])('counts expectations in an export with the filter %j', async (filter, outcomes) => {
  const dataset = buildDataset([
    createCases(2, (index) => ({ metrics: { Tone: true }, expectations: [index === 0 ? MISSED : MET] })),
  ]);
  const { url } = await startGateway({ dataset, settings: CONFIDENT_ONLY });

  const options = ['--url', url, '--format', 'jsonl', '--filter', JSON.stringify(filter)];
  const { code, stdout } = await runCli(['export', 'test-cases', ...options]);

  const lines = stdout.trim().split('\n');
  expect(code).toBe(0);
  expect(lines.map((line) => JSON.parse(line))).toMatchObject(
    outcomes.map((outcome) => ({ outcome, success: outcome === 'PASSED' })),
  );
});
