import type { MemoryUse } from '../memory/budget.ts';

/** Whatever is read as evidence is charged to this, since the other uses' hints do not apply to a review. */
export const REVIEW_HISTORY: MemoryUse = {
  label: 'the history of a release review',
  hint: "Review fewer journeys at a time, with `journeyIds` or the gate's --journey.",
};
