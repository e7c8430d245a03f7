import { readFile } from 'node:fs/promises';
import type { Policy } from '../analytics/review/policy.ts';
import { SettingsError } from '../config.ts';
import { decodeText } from '../decode-text.ts';

export const DEFAULT_POLICY_FILE = 'evalgraph.yaml';

/** `.yml` is as common a spelling, and ignoring that file would silently drop its policy. */
const DEFAULT_PATHS = [DEFAULT_POLICY_FILE, 'evalgraph.yml'];

/** Returns undefined if the file does not exist and is not `isRequired`. */
async function readText(path: string, isRequired: boolean): Promise<string | undefined> {
  const bytes = await readFile(path).catch((error: unknown) => {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' && !isRequired) return undefined;
    throw new SettingsError(`Cannot read ${isRequired ? 'POLICY_FILE ' : ''}${path} (${String(code)}).`);
  });
  const text = bytes && decodeText(bytes);
  if (bytes && text === undefined) throw new SettingsError(`${path} is not UTF-8. Save it in that encoding.`);
  return text;
}

/** Loads `policyFile`, or else the default file in the working directory. Without either, the policy is empty. */
export async function loadPolicy(policyFile?: string): Promise<Policy> {
  const files = [];
  for (const path of policyFile === undefined ? DEFAULT_PATHS : [policyFile]) {
    const text = await readText(path, policyFile !== undefined);
    if (text !== undefined) files.push({ path, text });
  }
  const [file, duplicate] = files;
  if (duplicate) throw new SettingsError(`Both ${DEFAULT_PATHS.join(' and ')} exist. Merge them into one.`);
  // The YAML parser is loaded only if there is a file, which keeps it out of other start-ups.
  return file ? (await import('./parse.ts')).parsePolicy(file.text, file.path) : {};
}
