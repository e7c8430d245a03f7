import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';

/**
 * Decodes a user's file as UTF-8, or as its byte order mark says. Returns undefined for invalid bytes, since a
 * wrongly decoded name would silently match nothing.
 */
export function decodeText(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_ENCODING_INVALID_ENCODED_DATA') return undefined;
    throw error;
  }
}
