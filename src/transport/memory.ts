import type { Reservation, MemoryUse } from '../memory/budget.ts';
import { estimateParsedBytes } from '../memory/size.ts';
import type { VendorResponse, VendorRequest } from './call.ts';
import type { OnBytes } from './coalesce.ts';

export const VENDOR_RESPONSES: MemoryUse = {
  label: 'vendor replies',
  hint: 'Ask for fewer journeys or ids at once.',
};

/** A smaller response is reserved separately by each request, which is cheaper than tracking who shares it. */
const LARGE_RESPONSE_BYTES = 32 * 1024;

/** Reserves `memory` for a response during its download, so that one that exceeds the budget is aborted early. */
export async function withMemoryReservation<Value>(
  memory: Reservation,
  { use = VENDOR_RESPONSES }: VendorRequest<Value>,
  fetch: (onBytes: OnBytes) => Promise<VendorResponse<Value>>,
): Promise<VendorResponse<Value>> {
  let activeDownload: object | undefined;
  const response = await fetch((bytes, download) => {
    if (bytes >= LARGE_RESPONSE_BYTES)
      memory.reserveShared((activeDownload = download), estimateParsedBytes(bytes), use);
  }).finally(() => activeDownload && memory.release(activeDownload));

  const bytes = estimateParsedBytes(response.bytes);
  if (response.bytes >= LARGE_RESPONSE_BYTES) memory.reserveShared(response, bytes, use);
  else memory.reserve(bytes, use);
  return response;
}
