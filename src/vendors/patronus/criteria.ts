import { normalizeMetricName } from '../../metric-names.ts';
import type { OrUnreadable } from '../unreadable.ts';
import type { EvaluationResult, Row } from './wire.ts';

const REVISION_SUFFIX = /(?<=.):(\d{1,9})$/;

/**
 * The Python SDK names a criterion with its revision, as `name:2`, and Patronus may store it so. A number
 * that is not the result's own revision is part of the name.
 */
export function splitRevision(storedName: string, revision?: unknown): { name: string; revision?: number } {
  const suffix = REVISION_SUFFIX.exec(storedName);
  if (!suffix || (typeof revision === 'number' && revision !== Number(suffix[1])))
    return { name: storedName };
  return { name: storedName.slice(0, suffix.index), revision: Number(suffix[1]) };
}

type CriteriaFields = Pick<Row, 'criteria' | 'profile_name' | 'criteria_revision'>;

export const getStoredCriteria = (row: CriteriaFields) => row.criteria ?? row.profile_name ?? null;

export function getCriteria(result: EvaluationResult): OrUnreadable<string | null> {
  const storedName = getStoredCriteria(result);
  return typeof storedName === 'string'
    ? splitRevision(storedName, result.criteria_revision).name
    : storedName;
}

export function getRevision(result: EvaluationResult): OrUnreadable<number | null> {
  const storedName = getStoredCriteria(result);
  const suffix =
    typeof storedName === 'string' ? splitRevision(storedName, result.criteria_revision).revision : undefined;
  return suffix ?? result.criteria_revision ?? null;
}

export interface CriteriaFilter {
  /** `name` selects every revision of a criterion, and `name:2` one. Matched locally, and never sent. */
  readonly criteria?: string;
  /** Set when `CriteriaResolver` could not find the exact name. `criteria` then matches in any spelling. */
  readonly isCriteriaUnresolved?: boolean;
}

/** Whether `row` was judged by `criteria`, whether or not its stored name includes the revision. */
export function matchesCriteria(
  row: CriteriaFields,
  { criteria, isCriteriaUnresolved }: CriteriaFilter,
): boolean {
  if (criteria === undefined) return true;
  const storedName = getStoredCriteria(row);
  if (typeof storedName !== 'string') return false;
  const { name, revision = row.criteria_revision } = splitRevision(storedName, row.criteria_revision);
  const names = typeof revision === 'number' ? [name, `${name}:${revision}`] : [name];
  return isCriteriaUnresolved
    ? names.map(normalizeMetricName).includes(normalizeMetricName(criteria))
    : names.includes(criteria);
}

export const getMetricName = (result: EvaluationResult) =>
  getCriteria(result) ?? result.metric_name ?? result.evaluator_id ?? 'unnamed';
