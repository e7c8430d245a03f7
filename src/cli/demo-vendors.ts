import type { Settings } from '../config.ts';
import { startDemoServer } from '../simulator/demo/server.ts';
import { CONFIDENT_KEY, PATRONUS_KEY } from '../simulator/routing.ts';

/** Starts the simulated vendors, and returns the settings that point a gateway at them. */
export async function startDemoVendors(settings: Settings) {
  const { url, close } = await startDemoServer();
  return {
    close,
    settings: {
      ...settings,
      // Settings for a real project must neither reach it nor empty the demo's join.
      CONFIDENT_API_KEY: CONFIDENT_KEY,
      CONFIDENT_BASE_URL: url,
      PATRONUS_API_KEY: PATRONUS_KEY,
      PATRONUS_API_BASE_URL: url,
      NO_PROXY: [settings.NO_PROXY ?? settings.no_proxy, '127.0.0.1'].join(),
      LINK_TAG: '',
      LINK_SCOPE: '',
      REDIS_URL: '',
      DATA_DIR: '',
    },
  };
}
