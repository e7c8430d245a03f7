/** V8's maximum size of a string character. */
export const BYTES_PER_CHARACTER = 2;

/** An upper bound on the heap size of a parsed JSON response of `responseBytes`. */
export const estimateParsedBytes = (responseBytes: number) => BYTES_PER_CHARACTER * responseBytes;

/** The heap size of a cache entry that consists mostly of `text`. */
export const estimateEntryBytes = (text: string) => 400 + BYTES_PER_CHARACTER * text.length;

const HEADER_BYTES = 24;
const POINTER_BYTES = 8;

/** The approximate heap size of `value`, which must be acyclic plain data. */
export function estimateHeapBytes(value: unknown): number {
  if (typeof value === 'string') return HEADER_BYTES + BYTES_PER_CHARACTER * value.length;
  if (typeof value !== 'object' || value === null) return 0;
  let bytes = HEADER_BYTES;
  if (Array.isArray(value)) for (const item of value) bytes += POINTER_BYTES + estimateHeapBytes(item);
  else
    for (const key in value)
      bytes += POINTER_BYTES + estimateHeapBytes((value as Record<string, unknown>)[key]);
  return bytes;
}
