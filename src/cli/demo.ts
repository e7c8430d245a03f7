import type { Settings } from '../config.ts';
import { startDemoVendors } from './demo-vendors.ts';
import { listen } from './listen.ts';

export async function serveDemo(settings: Settings): Promise<void> {
  const vendors = await startDemoVendors(settings);
  const url = await listen({
    ...vendors.settings,
    LOG_LEVEL: settings.LOG_LEVEL?.trim() || 'warn',
    // The demo has no private data, so it may listen on any host without auth.
    AUTH_DISABLED: String(!settings.AUTH_TOKENS?.trim() && !settings.AUTH_JWKS_URL?.trim()),
  });
  console.log(`The evalgraph demo is running. All of its data is simulated.

  The page   ${url}/
  GraphiQL   ${url}/graphql

Start with the refund journey: one of its paths regressed in the newest run.
In production, the answers in German have begun to hallucinate.`);
}
