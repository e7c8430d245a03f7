import { quote } from '../errors.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import { OLDEST_FIRST } from '../vendors/patronus/order.ts';
import type { Search } from '../vendors/patronus/search.ts';
import { listTags } from '../vendors/patronus/wire.ts';
import type { Project } from './project.ts';

const SAMPLED_RESULT_COUNT = 200;

/**
 * Returns the likely reason why no Patronus result is linked to `testCases`, as a clause. It searches outside
 * `LINK_SCOPE`: once by `LINK_TAG`, and once for the first results after `startMs`.
 */
export async function diagnoseLinkFailure(project: Project, testCases: readonly TestCase[], startMs: number) {
  const { evaluations, link } = project.loaders;
  const readResults = async (search: Search, first: number) =>
    (await evaluations.page({ search, first, order: OLDEST_FIRST })).results;
  const [tagged, sampled] = await Promise.all([
    testCases[0] ? readResults({ tags: { [link.tag]: testCases[0].id } }, 1) : [],
    readResults({ after_datetime: BigInt(Math.floor(startMs)) * 1_000_000n }, SAMPLED_RESULT_COUNT),
  ]);
  const ids = new Set(testCases.map(({ id }) => id));
  const matches = [...tagged, ...sampled].flatMap((result) =>
    listTags(result).flatMap(({ key, value }) => (ids.has(value) ? [{ key, result }] : [])),
  );

  const excluded = matches.find(({ key, result }) => key === link.tag && !link.isInScope(result))?.result;
  if (excluded) {
    const app = typeof excluded.app === 'string' ? `, whose app is ${quote(excluded.app)}` : '';
    return `LINK_SCOPE excludes their results${app}`;
  }
  const otherTag = matches.find(({ key }) => key !== link.tag)?.key;
  if (otherTag) return `LINK_TAG is ${quote(link.tag)}, but their ids are in the tag ${quote(otherTag)}`;
  return sampled.length === 0
    ? 'Patronus has no result at all since the release began, so PATRONUS_API_KEY may be for another account'
    : `no result has one of their ids in the tag ${quote(link.tag)}, so check LINK_TAG and how the app tags its results`;
}
