import type { Config } from '../../config.ts';
import { createAccount } from '../../transport/call.ts';

const REGIONS = {
  us: 'https://api.confident-ai.com',
  eu: 'https://eu.api.confident-ai.com',
  au: 'https://au.api.confident-ai.com',
};

export function confidentAccount(config: Config, key: string) {
  const regionOfKey = /^confident_(eu|au)_/.exec(key.toLowerCase())?.[1] as 'eu' | 'au' | undefined;
  const baseUrl = config.CONFIDENT_BASE_URL ?? REGIONS[config.CONFIDENT_REGION ?? regionOfKey ?? 'us'];
  return createAccount({
    vendor: 'CONFIDENT',
    baseUrl,
    keyHeaders: { CONFIDENT_API_KEY: key },
    keyHint: 'Check that CONFIDENT_API_KEY (or the key sent) is a project key of this CONFIDENT_REGION.',
  });
}
