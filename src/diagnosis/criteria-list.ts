import { GatewayError } from '../errors.ts';
import type { PatronusClient } from '../vendors/patronus/client.ts';
import type { OnResult } from './check-result.ts';

/** A failure is only a warning, because filters by criterion then match locally. */
export async function checkCriteriaList(onResult: OnResult, patronus: PatronusClient): Promise<void> {
  const subject = 'GET /v1/evaluator-criteria';
  try {
    const { size } = await patronus.listCriteria();
    onResult({
      status: 'ok',
      subject,
      detail: `${size.toLocaleString('en')} ${size === 1 ? 'criterion' : 'criteria'}`,
    });
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    const detail = `${error.code}. Filters by criterion still work, but are slower and cannot detect a misspelt name`;
    onResult({ status: 'warning', subject, detail });
  }
}
