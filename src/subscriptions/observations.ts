import { hash } from 'node:crypto';
import { GatewayError } from '../errors.ts';
import type { JoinedBatch } from '../loaders/evaluations.ts';
import type { Report } from '../loaders/journeys.ts';
import type { Loaders } from '../loaders/loaders.ts';
import { toSearchKey } from '../vendors/patronus/search.ts';

/** The first page of Confident's list. An older run is watched only while it is in progress. */
const NEWEST_RUN_COUNT = 100;

/** Something that an event read, and a check of whether it has changed since. */
export interface Observation {
  /** Identifies what was read and what was found, so that subscribers with equal keys can share a poll. */
  readonly key: string;
  readonly hasChanged: (loaders: Loaders) => Promise<boolean>;
}

/** Equal for events that read the same things and found the same values. */
export const getObservationsKey = (observations: readonly Observation[]) =>
  hash('sha256', JSON.stringify(observations.map(({ key }) => key).sort()));

/** Equal for full results and for their judgements. */
function computeFingerprint(
  { keys, filter }: Pick<JoinedBatch, 'keys' | 'filter'>,
  lists: JoinedBatch['lists'],
): string {
  const contents = lists.map((list) => {
    if (list instanceof Error) return list instanceof GatewayError ? list.code : 'error';
    return list.map(({ id, pass }) => `${id} ${typeof pass === 'boolean' ? String(pass) : ''}`).sort();
  });
  return hash('sha256', JSON.stringify([toSearchKey(filter), keys.map(({ id }) => id), contents]));
}

/**
 * Checks the stored judgements first, which needs only a sync. If they differ and the event read full results, it
 * checks those too, since a judgement can have a decode error that its result does not.
 */
function observeJoin({ kind, lists, ...batch }: JoinedBatch): Observation {
  const key = computeFingerprint(batch, lists);
  const differs = async ({ evaluations }: Loaders, checkedKind: JoinedBatch['kind']) =>
    computeFingerprint(batch, await evaluations.reloadBatch(batch, checkedKind)) !== key;
  return {
    key,
    hasChanged: async (loaders) =>
      (await differs(loaders, 'judgements')) && (kind === 'judgements' || differs(loaders, kind)),
  };
}

/** Lists the run statuses and linked results that the event for `update` has read through these loaders. */
export function listObservations({ testRuns, evaluations }: Loaders, update: Report | Error): Observation[] {
  if (update instanceof Error) return [];
  const runIds = new Set(update.testCases.map(({ testRunId }) => testRunId));
  const statuses = [...(testRuns.list.known?.values() ?? [])]
    .filter(
      ({ id, status }, index) => runIds.has(id) && (index < NEWEST_RUN_COUNT || status === 'IN_PROGRESS'),
    )
    .map(({ id, status }): Observation => ({
      key: JSON.stringify([id, status]),
      hasChanged: async (loaders) => (await loaders.testRuns.listed.load(id))?.status !== status,
    }));
  return [...statuses, ...evaluations.joinedBatches.map(observeJoin)];
}
