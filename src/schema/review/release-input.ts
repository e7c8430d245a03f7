import type { ReleaseSelector } from '../../runs/journey-resolver.ts';
import { createInputError } from '../../errors.ts';
import { toId } from '../arguments.ts';
import { builder } from '../builder.ts';

const MAX_RUN_IDS = 100;

export const ReleaseInput = builder.inputType('ReleaseInput', {
  description: 'Names a release, in exactly one of three ways.',
  fields: (t) => ({
    identifier: t.string({
      description:
        'The label given to its runs, such as a version or a commit. It selects the newest release with that label, with its shards and retries. A run id works too.',
    }),
    testRunIds: t.idList({ description: `Exactly these runs, up to ${MAX_RUN_IDS}.` }),
    containingRunId: t.id({
      description:
        'The release that this run belongs to, with its shards and retries, even if a later one has the same identifier.',
    }),
  }),
});

export function toReleaseSelector(name: string, input: typeof ReleaseInput.$inferInput): ReleaseSelector {
  const [identifier, ids, runId] = [input.identifier?.trim(), input.testRunIds, input.containingRunId];
  const hasOneSelector =
    [identifier, ids, runId].filter((selector) => selector !== undefined && selector !== null).length === 1;
  if (hasOneSelector && identifier) return { identifier };
  if (hasOneSelector && typeof runId === 'string')
    return { containingRunId: toId(`${name}.containingRunId`, runId) };
  if (!hasOneSelector || !ids)
    throw createInputError(
      name,
      'must have either an identifier that is not blank, or testRunIds, or containingRunId',
    );
  if (ids.length === 0 || ids.length > MAX_RUN_IDS) {
    throw createInputError(`${name}.testRunIds`, `must hold 1 to ${MAX_RUN_IDS} ids`);
  }
  return { testRunIds: [...new Set(ids.map((id) => toId(`${name}.testRunIds`, id)))] };
}
