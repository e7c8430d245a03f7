import { formatEnum } from '../format.ts';

const STATUS_STYLES: Partial<Record<string, [tone: string, icon: string]>> = {
  PASSED: ['good', '✓'],
  FOLLOWED: ['good', '✓'],
  PASS: ['good', '✓'],
  OK: ['good', '✓'],
  ALERT: ['bad', '!'],
  MISSING: ['bad', '!'],
  FAILED: ['bad', '✕'],
  NEWLY_FAILING: ['bad', '↓'],
  FELL: ['bad', '↓'],
  HOLD: ['bad', '✕'],
  PENDING: ['warn', '…'],
  PARTIAL: ['warn', '◐'],
  REVIEW_FAILED: ['warn', '!'],
  ERRORED: ['warn', '!'],
  DIVERGED: ['warn', '↳'],
  OVERRAN: ['warn', '↳'],
  STOPPED_EARLY: ['warn', '↳'],
};

export const getTone = (status: string) => STATUS_STYLES[status]?.[0] ?? 'neutral';

export const toVerdict = (passed: boolean | null) =>
  passed === null ? 'NO_VERDICT' : passed ? 'PASSED' : 'FAILED';

/** Renders an enum value as an icon and text, so that it does not depend on colour. */
export function Badge({ status }: { status: string }) {
  const icon = STATUS_STYLES[status]?.[1];
  return (
    <span class={`badge ${getTone(status)}`}>
      {icon && <span aria-hidden="true">{icon}</span>}
      {status === 'OK' ? status : formatEnum(status)}
    </span>
  );
}
