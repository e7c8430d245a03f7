import { quote } from '../../errors.ts';
import { createLimitError, type Limits } from '../../limits.ts';
import { describeKnownNames } from '../../metric-names.ts';
import { createMatcher, type Search, type SearchPage } from './search.ts';
import { getModel } from './wire.ts';

/**
 * Wraps `searchPage` to fail once it has returned over `MAX_RESULTS_READ` rows that the local filters of `search`
 * exclude, so that a page of a rare criterion, model or text cannot scan a whole account.
 */
export function limitUnmatchedRows(searchPage: SearchPage, search: Search, limits: Limits): SearchPage {
  const { criteria, model, textContains } = search;
  const localValues = [criteria, model, textContains].filter((value) => value !== undefined);
  if (localValues.length === 0) return searchPage;
  const isMatch = createMatcher(search);
  const modelsSeen = new Set<string>();
  let unmatchedCount = 0;

  return async (query) => {
    if (unmatchedCount > limits.MAX_RESULTS_READ) {
      const hint =
        `Patronus cannot search for ${localValues.map(quote).join(' with ')}, so other results are read too. ` +
        (model === undefined ? '' : `Their models are ${describeKnownNames(model, modelsSeen)}. `) +
        'Check the spelling, or narrow the filter with `afterDatetime`, `beforeDatetime`, `app` or `evaluatorId`.';
      throw createLimitError(limits, 'MAX_RESULTS_READ', undefined, hint);
    }
    const page = await searchPage(query);
    unmatchedCount += page.rows.filter((row) => !isMatch(row)).length;
    for (const name of page.rows.map(getModel)) if (typeof name === 'string') modelsSeen.add(name);
    return page;
  };
}
