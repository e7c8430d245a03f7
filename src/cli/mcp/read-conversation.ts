import { omitNotConfigured, ResponseError } from '../graph/errors.ts';
import { defineTool, nameSchema, createInputSchema } from './tool.ts';

const CONVERSATION = `query Conversation($testCaseId: ID!, $journeyId: ID) {
  testCase(id: $testCaseId, journeyId: $journeyId) {
    id name testRunId outcome intendedPath actualPath
    conformance { kind }
    conversation {
      scenario expectedOutcome
      metrics { name success score reason error }
      expectations { condition isRequired success reason evidence }
      turns { index role content state { name } toolsCalled { name inputParameters output } retrievalContext }
    }
    evaluations { criteria metricName pass scoreRaw explanation turn { index } }
  }
}`;

export const readConversation = defineTool({
  name: 'read_conversation',
  description:
    "Reads one test case: the conversation with its tool calls, Confident AI's metrics and expectations with their reasons, and the Patronus AI evaluations with the turn that each judged.",
  input: createInputSchema({ journeyId: nameSchema, testCaseId: nameSchema }),
  async run({ graph }, { journeyId, testCaseId }, signal) {
    const { data, errors = [] } = await graph.query<{ testCase: object | null }>({
      query: CONVERSATION,
      variables: { journeyId, testCaseId },
      signal,
    });
    if (!data?.testCase) throw new ResponseError(errors);
    const messages = [...new Set(errors.map(({ message }) => message))];
    return {
      data: { errors: messages.length > 0 ? messages : undefined, testCase: data.testCase },
      isError: omitNotConfigured(errors).length > 0,
    };
  },
});
