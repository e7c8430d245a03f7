import { defineConfig } from 'vitest/config';

const REDIS = 'test/**/*.redis.test.ts';
const BROWSER = 'test/**/*.browser.test.ts';
const PROMTOOL = 'test/**/*.promtool.test.ts';
const PACKAGE = 'test/**/*.package.test.ts';

const project = (name: string, include: string, exclude: string[] = []) => ({
  extends: true as const,
  test: { name, include: [include], exclude: [...exclude, '**/node_modules/**'] },
});

export default defineConfig({
  // Resolves as Node does. By Vite's defaults, tests and libraries would each load their own build of graphql.
  ssr: { resolve: { conditions: ['node', 'module-sync'] } },
  test: {
    testTimeout: 60_000,
    hookTimeout: 60_000,
    env: { APOLLO_TELEMETRY_DISABLED: 'true', DO_NOT_TRACK: '1' },
    projects: [
      project('core', 'test/**/*.test.ts', [REDIS, BROWSER, PROMTOOL, PACKAGE]),
      project('redis', REDIS),
      project('browser', BROWSER),
      project('promtool', PROMTOOL),
      project('package', PACKAGE),
    ],
  },
});
