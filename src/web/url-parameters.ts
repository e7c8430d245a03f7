import type { View } from './view.ts';

export type Parameter = [name: string, value: string];

export const DEFAULT_HISTORY_LENGTH = 30;
const MAX_HISTORY_LENGTH = 990;

/** The presence of these is significant, whatever their value. */
const FLAGS = ['disagreements', 'failed', 'window', 'history', 'production'];

function toParameterValues({ window, path, hotspot, production, ...view }: View) {
  return {
    production: production && '1',
    criterion: production?.criterion,
    app: production?.app,
    segment: production?.segment?.key,
    value: production?.segment?.value,
    search: production?.search,
    journey: view.journey ?? view.journeys,
    release: view.release,
    baseline: view.baseline,
    exact: view.exact,
    policy: view.policy,
    window: window && `${window.from}..${window.to}`,
    history: view.history?.toString(),
    pinned: view.pinned,
    finding: view.finding,
    disagreements: view.disagreements ? '1' : undefined,
    state: view.state,
    path: path?.length === 0 ? '' : path,
    at: hotspot?.from,
    expected: hotspot?.expected,
    actual: hotspot?.actual,
    failed: view.failedOnly ? '1' : undefined,
    after: view.after,
    case: view.testCase,
    // An empty `beside` distinguishes a baseline release from the older format, in which it is a test case.
    beside: view.testCase && (view.beside ?? (view.baseline && '')),
  };
}

export const toParameters = (view: View) =>
  Object.entries(toParameterValues(view)).flatMap(([name, values]) =>
    [values ?? []].flat().map((value): Parameter => [name, value]),
  );

/** Trims and lower-cases, omits flags that are switched off, and renames the parameters of older links. */
function normalizeParameters(search: string) {
  const entries = [...new URLSearchParams(search)]
    .map(([name, value]): Parameter => [name.trim().toLowerCase(), value.trim()])
    .filter(([name, value]) => !(FLAGS.includes(name) && /^(0|false|no)$/i.test(value)));
  const names = new Set(entries.map(([name]) => name));
  const isBaselineTestCase = names.has('case') && !names.has('beside') && !names.has('release');
  const aliases = new Map([
    ['run', 'release'],
    ['baseline', isBaselineTestCase ? 'beside' : 'baseline'],
  ]);
  const params = new URLSearchParams(entries.map(([name, value]) => [aliases.get(name) ?? name, value]));
  return { params, hasRunAlias: names.has('run') };
}

const getValue = (params: URLSearchParams, name: string) => params.get(name) || undefined;

function isJsonObject(text: string): boolean {
  try {
    return text.startsWith('{') && Boolean(JSON.parse(text));
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}

function parseReview(params: URLSearchParams, hasWindow: boolean): View {
  const release = hasWindow ? undefined : getValue(params, 'release');
  const baseline = getValue(params, 'baseline');
  const exact = params
    .getAll('exact')
    .filter((side) => new Map(Object.entries({ release, baseline })).get(side));
  const policy = getValue(params, 'policy');
  return {
    release,
    baseline,
    exact: exact.length > 0 ? exact : undefined,
    policy: policy && isJsonObject(policy) ? policy : undefined,
  };
}

/** Returns the first list that `params` select. */
function parseList(params: URLSearchParams): View | undefined {
  const [finding, state, from, expected, actual, after] = [
    'finding',
    'state',
    'at',
    'expected',
    'actual',
    'after',
  ].map((name) => getValue(params, name));
  const options = { after, failedOnly: params.has('failed') };
  if (finding) return { finding, after };
  if (params.has('disagreements')) return { disagreements: true, after };
  if (state) return { state, ...options };
  if (params.has('path')) return { path: params.getAll('path').filter(Boolean), ...options };
  return (from ?? expected ?? actual) ? { hotspot: { from, expected, actual }, ...options } : undefined;
}

function parseJourneyView(params: URLSearchParams): View {
  const [from = '', to = ''] = params.get('window')?.split('..') ?? [];
  const historyLength = Math.ceil(Number(params.get('history') || DEFAULT_HISTORY_LENGTH));
  const testCase = getValue(params, 'case');
  return {
    window: params.has('window') ? { from: from.trim(), to: to.trim() } : undefined,
    history:
      params.has('history') && historyLength > 0 ? Math.min(historyLength, MAX_HISTORY_LENGTH) : undefined,
    pinned: getValue(params, 'pinned'),
    ...parseList(params),
    testCase,
    beside: testCase && getValue(params, 'beside'),
  };
}

function parseProductionView(params: URLSearchParams): View {
  const [criterion, app, key, search] = ['criterion', 'app', 'segment', 'search'].map((name) =>
    getValue(params, name),
  );
  const value = params.get('value');
  const segment = key !== undefined && value !== null ? { key, value } : undefined;
  return { production: criterion === undefined ? { search } : { criterion, app, segment, search } };
}

/** Parses a URL's query string. `ignoredParameters` are those that the `view` does not reflect. */
export function parseSearch(search: string) {
  const { params, hasRunAlias } = normalizeParameters(search);
  const journeys = [...new Set(params.getAll('journey').filter(Boolean))];
  const journeyView =
    journeys.length > 1 ? { journeys } : { journey: journeys[0], ...parseJourneyView(params) };
  const view: View = params.has('production')
    ? parseProductionView(params)
    : { ...parseReview(params, 'window' in journeyView && Boolean(journeyView.window)), ...journeyView };

  const applied = new URLSearchParams(toParameters(view));
  const isApplied = ([name, value]: Parameter) =>
    applied.has(name, value) ||
    (FLAGS.includes(name) ? applied.has(name) : value === '' && Object.hasOwn(toParameterValues({}), name));
  // `run` without `journey` has always meant the first journey. `release` means the project.
  const isJourneyPage =
    !view.production &&
    journeys.length <= 1 &&
    (toParameters(journeyView).length > 0 || (hasRunAlias && !view.baseline));
  return { view, isJourneyPage, ignoredParameters: [...params].filter((parameter) => !isApplied(parameter)) };
}
