import { GatewayError } from '../errors.ts';

export interface CheckResult {
  status: 'ok' | 'skipped' | 'warning' | 'failed';
  subject: string;
  detail: string;
}

export type OnResult = (result: CheckResult) => void;

/** Runs `action` and reports its outcome. Returns its value, or undefined if it failed with a GatewayError. */
export async function runCheck<Value>(
  onResult: OnResult,
  subject: string,
  action: () => Promise<Value>,
  describe: (value: Value) => string,
) {
  try {
    const value = await action();
    onResult({ status: 'ok', subject, detail: describe(value) });
    return value;
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    // The hint to run the check is redundant here.
    onResult({
      status: 'failed',
      subject,
      detail: `${error.code}. ${error.message.replace(/ Run "evalgraph check"\.$/, '')}`,
    });
    return undefined;
  }
}
