import { limitItems, truncate, type ListItem } from '../report/text.ts';
import type { JourneyReport, SettingChange } from '../review/details.ts';

const MAX_SETTINGS = 10;
const MAX_VALUES = 3;
const MAX_VALUE_LENGTH = 60;

/** Returns the index of a word shortly before the first difference, since long prompts share a long prefix. */
function findExcerptStart(values: string[]): number {
  const [first = ''] = values;
  let prefixLength = 0;
  while (prefixLength < first.length && values.every((value) => value[prefixLength] === first[prefixLength]))
    prefixLength++;
  return prefixLength > MAX_VALUE_LENGTH / 2
    ? first.lastIndexOf(' ', prefixLength - MAX_VALUE_LENGTH / 4) + 1
    : 0;
}

export function describeSettingChange({ name, baseline, candidate }: SettingChange): string {
  const start = findExcerptStart([...baseline, ...candidate]);
  function formatValues(values: string[]) {
    const excerpts = values
      .slice(0, MAX_VALUES)
      .map((value) => truncate((start > 0 ? '…' : '') + value.slice(start), MAX_VALUE_LENGTH));
    const omittedCount = values.length - excerpts.length;
    return (excerpts.join(', ') || 'none') + (omittedCount > 0 ? ` and ${omittedCount} more` : '');
  }
  return `${truncate(name, MAX_VALUE_LENGTH)}: ${formatValues(baseline)} → ${formatValues(candidate)}`;
}

const describeUncompared = (name: string) =>
  `${truncate(name, MAX_VALUE_LENGTH)}: varies between test cases, so it was not compared`;

/** Lists the distinct changes of `journeys`, and then the settings in which a change could not be detected. */
export function listSettingChanges(journeys: JourneyReport[]): ListItem[] {
  const lines = new Set([
    ...journeys.flatMap(({ changedSettings }) => changedSettings ?? []).map(describeSettingChange),
    ...journeys.flatMap(({ uncomparedSettings }) => uncomparedSettings ?? []).map(describeUncompared),
  ]);
  return limitItems(
    [...lines].map((text) => ({ text })),
    MAX_SETTINGS,
    'setting',
  );
}
