import { fileURLToPath } from 'node:url';
import { CONFIDENT_KEY, PATRONUS_KEY } from '../../../src/simulator/simulator.ts';
import { startServer } from './server.js';

export const BIN = fileURLToPath(new URL('../../../dist/cli/main.js', import.meta.url));
const PROFILES = fileURLToPath(new URL('../generated', import.meta.url));

/** Points a gateway at the loopback vendors, with its cache off. The peers read the same names. */
export const settingsFor = (vendors, more) => ({
  CONFIDENT_API_KEY: CONFIDENT_KEY,
  PATRONUS_API_KEY: PATRONUS_KEY,
  CONFIDENT_BASE_URL: vendors.url,
  PATRONUS_API_BASE_URL: vendors.url,
  CACHE_TTL_SECONDS: '0',
  LOG_LEVEL: 'error',
  ...more,
});

/** Runs it as a user does, with no Node flags, unless `profileName` asks for a CPU profile. */
export function startEvalgraph({ node, settings, profileName }) {
  const folder = `${PROFILES}/${profileName}`;
  const flags = profileName ? ['--cpu-prof', `--cpu-prof-dir=${folder}`] : [];
  if (profileName) console.error(`Profiling to ${folder}, a file for each thread.`);
  return startServer(({ port }) => ({
    command: [node, ...flags, BIN, 'serve'],
    env: { ...settings, PORT: port },
  }));
}
