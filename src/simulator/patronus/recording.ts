import { formatMicroseconds } from '../instant.ts';
import { createResult, type SimulatedResult } from '../records.ts';

/** A result before Patronus assigns its id and timestamp. */
export interface Submission {
  epochUs: number;
  fields: Partial<SimulatedResult>;
}

const ID_EPOCH_MS = 1_577_836_800;

/** Oldest first, with ids like the real ones: a millisecond clock above 16 low bits, far past 2^53. */
export function recordResults(submissions: Submission[]): SimulatedResult[] {
  return submissions
    .toSorted((a, b) => a.epochUs - b.epochUs)
    .map(({ epochUs, fields }, sequence) => {
      const clock = BigInt(Math.floor(epochUs / 1000) - ID_EPOCH_MS);
      const id = String((clock << 16n) + BigInt(sequence));
      return createResult({ id, created_at: formatMicroseconds(epochUs), ...fields });
    });
}
