import { z } from 'zod';
import { CommandError } from '../command-error.ts';
import { omitNotConfigured, ResponseError } from '../graph/errors.ts';
import { truncate } from '../report/text.ts';
import { listVerdictFailures, selectVerdicts, type Verdicts } from '../review/failures.ts';
import { defineTool, nameSchema, createInputSchema } from './tool.ts';

const FAILURES = `query Failures($journeyId: ID!, $testRunId: ID, $filter: TestCaseFilter, $first: Int, $after: String) {
  journey(id: $journeyId) {
    release(containingRunId: $testRunId) {
      identifier status testRuns { testRunId }
      testCases(filter: $filter, first: $first, after: $after) {
        totalCount
        pageInfo { hasNextPage endCursor }
        nodes { id name outcome intendedPath conformance { kind } ${selectVerdicts('(filter: { pass: false })')} }
      }
    }
  }
}`;

interface Failures {
  journey: {
    release: {
      testCases: {
        totalCount: number;
        nodes: Verdicts[];
        pageInfo: { hasNextPage: boolean; endCursor: string };
      };
    } | null;
  } | null;
}

const MAX_FAILURES = 5;
const MAX_REASON_LENGTH = 300;

function toTestCaseSummary({ conversation, evaluations, ...testCase }: Verdicts) {
  const failures = listVerdictFailures({ conversation, evaluations });
  return {
    ...testCase,
    failures: failures
      .slice(0, MAX_FAILURES)
      .map(({ reason, ...metric }) => ({ ...metric, reason: reason && truncate(reason, MAX_REASON_LENGTH) })),
    failuresLeftOut: failures.length > MAX_FAILURES ? failures.length - MAX_FAILURES : undefined,
  };
}

export const listFailures = defineTool({
  name: 'list_failures',
  description:
    "Lists the test cases of one journey's release, over all of its shards, that failed or errored at Confident AI or failed a Patronus AI evaluation, with the judges' reasons. With a metric, it lists those that failed that metric or criterion.",
  input: createInputSchema({
    journeyId: nameSchema,
    testRunId: nameSchema
      .optional()
      .describe(
        "Any run of the release, such as one of the candidateRuns of review_release, or its identifier. By default, the mainline's newest release.",
      ),
    metric: z
      .strictObject({ vendor: z.enum(['CONFIDENT', 'PATRONUS']), name: nameSchema })
      .optional()
      .describe('As in a finding.'),
    path: z
      .array(nameSchema)
      .min(1)
      .optional()
      .describe('The state ids of an intended path, as in a finding.'),
    first: z.int().min(1).max(100).default(20),
    after: nameSchema.optional().describe('The cursor that the page before gave.'),
  }),
  async run({ graph }, { journeyId, testRunId, metric, path, first, after }, signal) {
    const filter = {
      intendedPath: path,
      ...(metric ? { failedMetric: metric } : { hasFailure: true }),
    };
    const { data, errors = [] } = await graph.query<Failures>({
      query: FAILURES,
      variables: { journeyId, testRunId, filter, first, after },
      signal,
    });
    const { testCases, ...release } = data?.journey?.release ?? {};
    // Without a Patronus key only the evaluations are missing, which is no failure.
    const failures = testCases ? omitNotConfigured(errors) : errors;
    if (failures.length > 0) throw new ResponseError(failures);
    if (!testCases) throw new CommandError('That journey has no release on the mainline yet.');
    const { totalCount, nodes, pageInfo } = testCases;
    return {
      data: { release, totalCount, testCases: nodes.map(toTestCaseSummary) },
      hint: [
        pageInfo.hasNextPage && `There are more. Call again with after: "${pageInfo.endCursor}".`,
        'Pass an id to read_conversation.',
      ]
        .filter(Boolean)
        .join(' '),
    };
  },
});
