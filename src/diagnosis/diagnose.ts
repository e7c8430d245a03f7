import { VENDOR_NAMES, type Vendor } from '../errors.ts';
import type { ContextFactory } from '../domain/context.ts';
import type { Vendors } from '../vendors/vendors.ts';
import { checkConfident } from './confident.ts';
import type { OnResult } from './check-result.ts';
import { checkCriteriaList } from './criteria-list.ts';
import { checkLinkTags } from './link-tags.ts';
import { checkNewerSearch } from './newer-search.ts';
import { checkJoin, checkPatronus } from './patronus.ts';

export type { CheckResult } from './check-result.ts';

export interface Backend {
  vendors: Vendors;
  createContext: ContextFactory;
  /** The endpoints that Confident has marked as deprecated so far. */
  deprecated: ReadonlySet<string>;
}

/** Checks every endpoint through the gateway's own clients and loaders, and passes each result to `onResult`. */
export async function diagnose(
  { vendors, createContext, deprecated }: Backend,
  journeyId: string | undefined,
  onResult: OnResult,
): Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;
  const context = createContext({ fresh: true }, controller);

  function checkKey(vendor: Vendor) {
    const account = vendors.accounts()[vendor];
    const subject = VENDOR_NAMES[vendor];
    if (account)
      onResult({ status: 'ok', subject, detail: `a key is set, for ${account.origin}${account.pathPrefix}` });
    else onResult({ status: 'skipped', subject, detail: `${vendor}_API_KEY is not set` });
    return account !== undefined;
  }

  const report = checkKey('CONFIDENT') ? await checkConfident(context, onResult, journeyId) : undefined;
  for (const subject of deprecated)
    onResult({ status: 'warning', subject, detail: 'Confident AI has marked it as deprecated' });
  const newest = checkKey('PATRONUS') ? await checkPatronus(context, onResult) : undefined;
  const { patronus } = vendors.clients(vendors.accounts(), { fresh: true, signal });
  if (newest) await checkCriteriaList(onResult, patronus);
  if (newest) checkLinkTags(onResult, context.link, newest, report?.testCases ?? []);
  else await checkNewerSearch(onResult, patronus);
  if (report?.testCases.length && newest) await checkJoin(context, onResult, report, newest);
  else
    onResult({
      status: 'skipped',
      subject: 'The join',
      detail: 'it needs test cases from Confident and an answer from Patronus',
    });
}
