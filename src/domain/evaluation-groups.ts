import { GroupFold, type Group, type Measurement } from '../analytics/groups.ts';
import {
  compareHours,
  isTimeZone,
  createPeriodFormatter,
  QUARTER_HOUR_MS,
  type Period,
} from '../analytics/periods.ts';
import { createInputError, quote } from '../errors.ts';
import { memoizeByAttributes } from '../results/compact-result.ts';
import type { RangeResult } from '../results/repository.ts';
import { getCriteria, getMetricName } from '../vendors/patronus/criteria.ts';
import { getModel, getTagText } from '../vendors/patronus/wire.ts';
import { readable, type OrUnreadable } from '../vendors/unreadable.ts';
import { toAggregateSearch, type EvaluationFilter, type NullableInput } from './evaluation-filter.ts';
import type { Project } from './project.ts';

export type Grouping = 'CRITERIA' | 'EVALUATOR' | 'APP' | 'EXPERIMENT' | 'DATASET' | 'MODEL' | 'TAG' | Period;

type GroupRequest = NullableInput<{
  filter: EvaluationFilter;
  groupBy: Grouping;
  thenBy: readonly Grouping[];
  tag: string;
  timeZone: string;
}>;

type KeyReader = (result: RangeResult) => OrUnreadable<string | null | undefined>;

/** Totals over every result that matches. All arguments are checked before the first vendor call. */
export async function groupEvaluations({ loaders }: Project, request: GroupRequest): Promise<Group[]> {
  const groupings = [request.groupBy ?? 'CRITERIA', ...(request.thenBy ?? [])];
  const readers = createKeyReaders(groupings, request);
  const search = toAggregateSearch(request.filter);
  if (!search) return [];
  const withTags = groupings.includes('TAG');
  const fold = new GroupFold();
  const getMemo = memoizeByAttributes((attributes) => ({
    name: getMetricName(attributes),
    quarterHour: NaN,
    group: undefined as Group | undefined,
  }));

  await loaders.evaluations.forEachStored(
    search,
    { freshness: loaders.freshness.current, withTags },
    (result) => {
      const { attributes } = result;
      const memo = getMemo(attributes);
      const measurement: Measurement = {
        name: memo.name,
        evaluatorId: attributes.evaluator_id ?? null,
        pass: attributes.pass ?? null,
        score: attributes.score_raw ?? result.score,
        seconds: (attributes.evaluation_duration as Error | undefined) ?? result.seconds,
        tokens: attributes.usage_tokens ?? result.tokens,
      };
      // Except for tags, results with the same attributes in the same quarter hour have the same keys.
      const quarterHour = Math.floor((result.createdMs ?? NaN) / QUARTER_HOUR_MS);
      if (withTags || !memo.group || quarterHour !== memo.quarterHour) {
        memo.group = fold.getGroup(
          readers.map((readKey) => readable(readKey(result)) ?? null),
          measurement,
        );
        memo.quarterHour = quarterHour;
      }
      memo.group.add(measurement);
    },
  );
  return fold.listGroups(groupings.map((grouping) => (grouping === 'HOUR' ? compareHours : undefined)));
}

function createKeyReaders(groupings: readonly Grouping[], { tag, timeZone }: GroupRequest): KeyReader[] {
  const repeated = groupings.find((item, index) => groupings.indexOf(item) < index);
  if (repeated)
    throw createInputError('thenBy', `repeats ${repeated}. Give each grouping once, counting groupBy`);
  if (groupings.includes('TAG') !== Boolean(tag))
    throw createInputError('tag', 'and a grouping by TAG must be given together');
  const zone = timeZone?.trim() ?? 'UTC';
  if (!isTimeZone(zone))
    throw createInputError(
      'timeZone',
      `must be "UTC" or an IANA name such as "Europe/Berlin", not ${quote(zone)}`,
    );
  return groupings.map((grouping) => createKeyReader(grouping, tag ?? '', zone));
}

function createKeyReader(grouping: Grouping, tag: string, timeZone: string): KeyReader {
  switch (grouping) {
    case 'CRITERIA':
      return ({ attributes }) => getCriteria(attributes);
    case 'EVALUATOR':
      return ({ attributes }) => attributes.evaluator_id;
    case 'APP':
      return ({ attributes }) => attributes.app;
    case 'EXPERIMENT':
      return ({ attributes }) => attributes.experiment_id;
    case 'DATASET':
      return ({ attributes }) => attributes.dataset_id;
    case 'MODEL':
      return ({ attributes }) => getModel(attributes);
    case 'TAG':
      return ({ tags }) => getTagText({ id: '', tags }, tag);
    default: {
      const getPeriodName = createPeriodFormatter(grouping, timeZone);
      return ({ createdMs, error }) => error ?? (createdMs === null ? null : getPeriodName(createdMs));
    }
  }
}
