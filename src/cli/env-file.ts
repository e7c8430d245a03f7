import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { parse } from 'dotenv';
import { unquote } from '../unquote.ts';

/** Fills in the variables that are unset or empty. The decoder follows a BOM, as Windows tools write one. */
export function loadEnvFile(path: string, env: NodeJS.ProcessEnv): void {
  // These are not read through parseConfig, which unquotes the others.
  for (const [name, value = ''] of Object.entries(env)) {
    if (/^(OTEL|EVALGRAPH)_/.test(name)) env[name] = unquote(value);
  }
  // A directory of this name is often a Python virtual environment.
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return;
  for (const [name, value] of Object.entries(parse(legacyHookDecode(readFileSync(path), 'utf-8')))) {
    if (!unquote(env[name] ?? '')) env[name] = value;
  }
}
