import type { GraphQLResolveInfo } from 'graphql';
import type { Project } from '../../domain/project.ts';
import { ignoreGatewayError } from '../../errors.ts';
import type { TestCase } from '../../vendors/confident/wire.ts';
import { isSelected } from '../selection.ts';

/** For a test case that was looked up by id, in path results, so that its verdict equals the one in its run. */
export async function countExpectations(
  testCase: TestCase,
  project: Project,
  info: GraphQLResolveInfo,
): Promise<TestCase> {
  if (isSelected(info, 'conversation')) return project.withExpectations(testCase);
  if (!isSelected(info, 'outcome') && !isSelected(info, 'success')) return testCase;
  const listing = await project.loaders.testRuns.listed.load(testCase.testRunId).catch(ignoreGatewayError);
  return listing?.hasExpectations ? project.withExpectations(testCase) : testCase;
}
