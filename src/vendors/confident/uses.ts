import type { MemoryUse } from '../../memory/budget.ts';

export const TEST_CASES: MemoryUse = {
  label: "Confident AI's test cases",
  hint: 'Ask for fewer journeys, or fewer runs: a shorter `window` on `results` or `journeyResults`, or one `testRun`.',
};

export const CONVERSATIONS: MemoryUse = {
  label: 'conversations',
  hint: 'Each run is read whole, so ask for the conversations or metrics of fewer runs: a shorter `window`, or one `testRun`.',
};
