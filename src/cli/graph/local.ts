import { createGraph } from '../../app.ts';
import type { Settings } from '../../config.ts';
import type { Connection } from './connection.ts';

/** A command reports its own failures, so only bugs are logged unless LOG_LEVEL is set. */
export const connectLocal = (settings: Settings): Promise<Connection> =>
  createGraph({ ...settings, LOG_LEVEL: settings.LOG_LEVEL?.trim() || 'error' });

export async function connectDemo(settings: Settings): Promise<Connection> {
  const { startDemoVendors } = await import('../demo-vendors.ts');
  const vendors = await startDemoVendors(settings);
  const { execute, close } = await connectLocal(vendors.settings);
  return { execute, close: () => close().then(vendors.close) };
}
