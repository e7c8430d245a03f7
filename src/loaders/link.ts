import type { Config } from '../config.ts';
import { createMatcher, applyScope, type Scope, type Search } from '../vendors/patronus/search.ts';
import { getTag, type Row } from '../vendors/patronus/wire.ts';

export const JOURNEY_TAG = 'confident_journey_id';

export type Link = ReturnType<typeof createLink>;

/** The rule of the join: a result belongs to the test case named by its link tag, if it is in scope. */
export function createLink({ LINK_TAG: tag, LINK_SCOPE: { app, projectId, tags } }: Config) {
  const scope: Scope = { app, project_id: projectId, tags };
  return {
    tag,
    testCaseIdOf: (row: Row) => getTag(row, tag),
    isInScope: createMatcher(scope),
    inScope: (search: Search) => applyScope(search, scope),
    ofTestCase: (search: Search, testCaseId: string) => applyScope(search, { tags: { [tag]: testCaseId } }),
  };
}
