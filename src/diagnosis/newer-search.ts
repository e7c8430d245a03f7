import { hasCode } from '../errors.ts';
import { EndpointGoneError } from '../transport/errors.ts';
import type { PatronusClient } from '../vendors/patronus/client.ts';
import { runCheck, type OnResult } from './check-result.ts';

/** If the search endpoint is gone, probes its successor to distinguish a retirement from a wrong base URL. */
export async function checkNewerSearch(onResult: OnResult, patronus: PatronusClient): Promise<void> {
  if (!((await patronus.trySearch()) instanceof EndpointGoneError)) return;
  await runCheck(
    onResult,
    'POST /v1/evaluations/search',
    () =>
      patronus.tryNewerSearch().catch((error: unknown) => {
        // Its filters are undocumented, and a rejected filter still shows that the endpoint exists.
        if (error instanceof EndpointGoneError || !hasCode(error, 'VENDOR_REJECTED')) throw error;
      }),
    () =>
      'answers, so the base URL is right and the older search was probably retired. This version of evalgraph cannot use the newer one, which lacks the judged texts',
  );
}
