import { getMetricName, getRevision } from '../vendors/patronus/criteria.ts';
import { getTurnId } from '../vendors/patronus/judged-answer.ts';
import { getModel, type EvaluationResult } from '../vendors/patronus/wire.ts';
import { readable, type OrUnreadable } from '../vendors/unreadable.ts';
import { memoizeByAttributes, type CompactResult } from './compact-result.ts';

/** What V8 takes for one `LinkedJudgement`, with its id, its score and its slot in a list. */
export const BYTES_PER_JUDGEMENT = 200;

/** How the app was set up when it gave the judged answer. To see a hashed value, fetch the result by its id. */
export interface ModelSettings {
  readonly model: string | null;
  readonly provider: string | null;
  /** A hash. */
  readonly systemPrompt: string | null;
  /** The hash of each parameter by name or, if the parameters are no object, one hash. */
  readonly params: Readonly<Record<string, string | null>> | string | null;
}

/** All that the statistics need of a linked result. */
export interface LinkedJudgement {
  readonly id: string;
  readonly name: string;
  readonly evaluatorId: string | null;
  readonly evaluationType: string | null;
  readonly pass: boolean | null;
  readonly score: OrUnreadable<number | null>;
  readonly revision: number | null;
  readonly turnId: string | null;
  readonly inputHash: number | null;
  readonly outputHash: number | null;
  /** Equal settings of one batch share one object. */
  readonly settings: ModelSettings;
}

const toText = (value: unknown) => (typeof value === 'string' && value ? value : null);

/** Throws unless the verdict, and what it is a verdict on, can be read. */
const describeJudge = memoizeByAttributes((attributes: EvaluationResult) => {
  const revision = getRevision(attributes);
  return {
    name: readable(getMetricName(attributes)),
    evaluatorId: readable(attributes.evaluator_id ?? null),
    evaluationType: toText(attributes.evaluation_type),
    pass: readable(attributes.pass ?? null),
    revision: typeof revision === 'number' ? revision : null,
    model: toText(getModel(attributes)),
    provider: toText(attributes.evaluated_model_provider),
  };
});

const compareIds = ({ id: a }: CompactResult, { id: b }: CompactResult) =>
  a.length - b.length || (a < b ? -1 : 1);

/** Returns a function that converts one test case's results, and orders them by id. */
export function createJudgementConverter() {
  const settingsByKey = new Map<string, ModelSettings>();

  function toJudgement(result: CompactResult): LinkedJudgement {
    const { id, attributes, promptHash, paramHashes, tagsJson, inputHash, outputHash, error } = result;
    if (error && !id) throw error;
    const { name, evaluatorId, evaluationType, pass, revision, model, provider } = describeJudge(attributes);
    const settings = settingsByKey.getOrInsertComputed(
      [model, provider, promptHash, paramHashes].join('\n'),
      () => ({
        model,
        provider,
        systemPrompt: promptHash,
        params: JSON.parse(paramHashes ?? 'null') as ModelSettings['params'],
      }),
    );
    const score = attributes.score_raw ?? result.score;
    const turnId =
      tagsJson === null ? null : getTurnId({ id, tags: JSON.parse(tagsJson) as Record<string, unknown> });
    return {
      id,
      name,
      evaluatorId,
      evaluationType,
      pass,
      score,
      revision,
      turnId,
      inputHash,
      outputHash,
      settings,
    };
  }

  return (results: readonly CompactResult[]) => results.toSorted(compareIds).map(toJudgement);
}
