import type { ArgBuilder } from '@pothos/core';
import type { Limits } from '../../limits.ts';
import type { Context } from '../../domain/context.ts';
import type { TestCase } from '../../vendors/confident/wire.ts';
import { validateBeforeExecution } from '../arguments.ts';
import { builder, nullable, type Types } from '../builder.ts';
import { DEFAULT_PAGE_SIZE, implementConnection, toPageSize, type Connection } from '../connection.ts';
import { readTestCaseCursor, testCaseCursor } from '../cursor.ts';
import { TestCaseRef } from '../refs.ts';

type TestCasePage = Connection<TestCase> & {
  totalCount: number;
  offset: number;
  previousPageCursor: string | null;
};

export const TestCaseConnectionRef = builder.objectRef<TestCasePage>('TestCaseConnection');

implementConnection(TestCaseConnectionRef, TestCaseRef, 'A page of test cases, ordered by id.', (t) => ({
  totalCount: t.exposeInt('totalCount', { description: 'How many match, over all pages.' }),
  offset: t.exposeInt('offset', { description: 'How many come before this page.' }),
  previousPageCursor: t.exposeString('previousPageCursor', {
    ...nullable(
      'The `after` that gives the page before this one. Null if that is the first, or there is none.',
    ),
  }),
}));

export const toTestCasePageSize = (first: number | null | undefined, limits: Limits) =>
  toPageSize(first, limits, 'MAX_TEST_CASES_PER_PAGE');

export const definePageArguments = (arg: ArgBuilder<Types>) => ({
  first: arg.int({
    defaultValue: DEFAULT_PAGE_SIZE,
    description: 'The most to return, from 0 to 10,000.',
    ...validateBeforeExecution(toTestCasePageSize),
  }),
  after: arg.string({
    description: 'The `endCursor` of the page before.',
    ...validateBeforeExecution(readTestCaseCursor),
  }),
});

const getCursor = ({ id }: TestCase) => testCaseCursor(id);

export function getTestCasePage(
  testCases: readonly TestCase[],
  { first, after }: { first?: number | null; after?: string | null },
  { limits }: Context,
): TestCasePage {
  const afterId = typeof after === 'string' ? readTestCaseCursor(after) : undefined;
  const start = afterId === undefined ? 0 : testCases.findLastIndex(({ id }) => id <= afterId) + 1;
  const size = toTestCasePageSize(first, limits);
  const end = start + size;
  const beforePreviousPage = testCases[start - size - 1];
  return {
    nodes: testCases.slice(start, end),
    hasNextPage: end < testCases.length,
    hasPreviousPage: start > 0,
    totalCount: testCases.length,
    offset: start,
    previousPageCursor: beforePreviousPage ? getCursor(beforePreviousPage) : null,
    getCursor,
  };
}
