import { readSetting, type Settings } from '../../config.ts';
import { CommandError } from '../command-error.ts';
import type { GraphOptions } from './graph.ts';

const VENDOR_KEYS = ['CONFIDENT_API_KEY', 'PATRONUS_API_KEY'];

/**
 * For commands that exit with a decision. A missing CI secret arrives as an empty variable, and treating it as
 * unset would decide without that vendor or without the policy.
 */
export function assertNoEmptySettings(settings: Settings, { url, demo }: GraphOptions): void {
  const names = [...(url === undefined && !demo ? VENDOR_KEYS : []), 'POLICY_FILE'];
  const messages = names
    .filter((name) => settings[name] !== undefined && readSetting(settings, name).value === undefined)
    .map((name) => `${name} is set but empty, as when a CI secret is missing. Give it a value, or unset it.`);
  if (messages.length > 0) throw new CommandError(messages.join('\n'));
}
