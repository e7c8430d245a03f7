import { compareText } from '../../text-order.ts';
import { CredentialRedactor } from './credentials.ts';
import { groupByScenario, type BothSides, type OfScenario } from './pairing.ts';
import { formatJudge } from './rules/judges.ts';

/** A setting with more distinct values on one side is specific to each test case. */
const MAX_VALUE_COUNT = 10;

interface TextSettings {
  readonly systemPrompt: string | null;
  readonly params: unknown;
}

/** The configuration of the app and the judge, according to one Patronus result. */
export interface ConfiguredResult {
  readonly id: string;
  readonly name: string;
  readonly evaluatorId: string | null;
  readonly revision: number | null;
  /** The system prompt and each parameter may be a hash. */
  readonly settings: TextSettings & { readonly model: string | null; readonly provider: string | null };
}

export interface ConfiguredTestCase extends OfScenario {
  readonly results: readonly ConfiguredResult[];
}

export interface SettingChange {
  name: string;
  baseline: string[];
  candidate: string[];
}

/** Maps each value of a setting, as canonical JSON, to the id of a result that has it. */
type ResultIdsByValue = ReadonlyMap<string, string>;

export interface SettingDifference {
  readonly name: string;
  readonly baseline: ResultIdsByValue;
  readonly candidate: ResultIdsByValue;
}

type Entry = readonly [name: string, value: unknown];

const listTextSettings = ({ systemPrompt, params }: TextSettings): Entry[] => [
  ['systemPrompt', systemPrompt],
  ...(typeof params === 'object' && params !== null && !Array.isArray(params)
    ? Object.entries(params).map(([key, value]): Entry => [`params.${key}`, value])
    : [['params', params] as const]),
];

/** The order of an object's keys is not significant. */
const toCanonicalJson = (value: unknown) =>
  JSON.stringify(value, (_key, part: unknown) =>
    part && typeof part === 'object' && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => compareText(a, b)))
      : part,
  );

/** Returns the values of each setting among the results of one test case. */
function indexSettings({ name, intendedPath, results }: ConfiguredTestCase) {
  const settings = new Map<string, Map<string, string>>();
  const visited = new Set<object>();
  for (const { id, name: criterion, evaluatorId, revision, settings: app } of results) {
    const judge = formatJudge({ judge: evaluatorId ?? undefined, revision: revision ?? undefined });
    const entries: Entry[] = [[`evaluator.${criterion}`, judge]];
    if (!visited.has(app))
      entries.push(['model', app.model], ['provider', app.provider], ...listTextSettings(app));
    visited.add(app);
    for (const [setting, value] of entries) {
      if (value === null || value === '') continue;
      settings.getOrInsertComputed(setting, () => new Map()).getOrInsert(toCanonicalJson(value), id);
    }
  }
  return { name, intendedPath, settings };
}

type IndexedTestCase = ReturnType<typeof indexSettings>;

const mergeValues = (testCases: readonly IndexedTestCase[], name: string): ResultIdsByValue =>
  new Map(testCases.flatMap(({ settings }) => [...(settings.get(name) ?? [])]));

const toSetKey = (values: ResultIdsByValue) => [...values.keys()].sort(compareText).join('\n');

/** Whether the setting `name` is like a request id, or a prompt that includes the customer's details. */
function variesByTestCase(testCases: readonly IndexedTestCase[], name: string): boolean {
  const valueSets = testCases.flatMap(({ settings }) => settings.get(name) ?? []).map(toSetKey);
  return (
    new Set(valueSets).size > Math.max(1, valueSets.length / 2) ||
    mergeValues(testCases, name).size > MAX_VALUE_COUNT
  );
}

/**
 * Returns the settings whose sets of values differ, the app's first and then the judges'. One that varies by test case
 * is in `uncomparedNames` instead, unless every scenario on both sides has the same values on both.
 */
export function compareSettings(sides: BothSides<ConfiguredTestCase>) {
  const [baseline, candidate] = [sides.baseline.map(indexSettings), sides.candidate.map(indexSettings)];
  const names = new Set([...baseline, ...candidate].flatMap(({ settings }) => [...settings.keys()]));
  function isSameByScenario(name: string) {
    const pairs = groupByScenario([baseline, candidate])
      .map(({ lists }) => lists.map((list) => toSetKey(mergeValues(list, name))))
      .filter((pair) => pair.every(Boolean));
    return pairs.length > 0 && pairs.every(([before, after]) => before === after);
  }

  const isJudge = (name: string) => Number(name.startsWith('evaluator.'));
  const differences: SettingDifference[] = [];
  const uncomparedNames: string[] = [];
  for (const name of [...names].sort((a, b) => isJudge(a) - isJudge(b) || compareText(a, b))) {
    const difference = {
      name,
      baseline: mergeValues(baseline, name),
      candidate: mergeValues(candidate, name),
    };
    if (toSetKey(difference.baseline) === toSetKey(difference.candidate)) continue;
    if (!variesByTestCase(baseline, name) && !variesByTestCase(candidate, name)) differences.push(difference);
    else if (!isSameByScenario(name)) uncomparedNames.push(name);
  }
  return { differences, uncomparedNames };
}

/** Replaces hashes by their values, which `fetchSettings` returns for a result id, and redacts credentials. */
export async function describeDifference(
  { name, baseline, candidate }: SettingDifference,
  fetchSettings: (resultId: string) => Promise<TextSettings>,
): Promise<SettingChange> {
  const isHashed = name === 'systemPrompt' || name.startsWith('params');
  async function resolveValue([json, resultId]: [string, string]) {
    if (!isHashed) return json;
    return toCanonicalJson(new Map(listTextSettings(await fetchSettings(resultId))).get(name) ?? null);
  }
  const values = await Promise.all(
    [baseline, candidate].map((side) => Promise.all(Array.from(side, resolveValue))),
  );
  const redactor = new CredentialRedactor();
  const [before = [], after = []] = values.map((side) =>
    side.sort(compareText).map((json) => {
      const value = redactor.redact(isHashed ? name : '', JSON.parse(json));
      return typeof value === 'string' ? value : JSON.stringify(value);
    }),
  );
  return { name, baseline: before, candidate: after };
}
