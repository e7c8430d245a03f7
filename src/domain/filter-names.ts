/** Resolves the names that users type in a filter to ids: a run's identifier or a state's name, in any letter case. */
import { createInputError, quote } from '../errors.ts';
import type { TestCaseSet } from './test-case-set.ts';

const equalsIgnoringCase = (a: string | null | undefined, b: string) =>
  a?.trim().toLowerCase() === b.trim().toLowerCase();

/** The runs of the set that `input` names. Shards and retries share an identifier, so there may be several. */
export async function resolveRunIds(
  { journey, testCases }: TestCaseSet,
  input: string,
): Promise<ReadonlySet<string>> {
  const ids = new Set(testCases.map(({ testRunId }) => testRunId));
  if (ids.has(input.trim())) return new Set([input.trim()]);
  const { listed } = journey.project.loaders.testRuns;
  const runs = await Promise.all(
    [...ids].map(async (id) => ({ id, label: (await listed.load(id))?.identifier })),
  );
  const exact = runs.filter(({ label }) => label?.trim() === input.trim());
  const named =
    exact.length > 0
      ? exact
      : runs.filter(({ id, label }) => equalsIgnoringCase(id, input) || equalsIgnoringCase(label, input));
  return new Set(named.map(({ id }) => id));
}

/** The state that `input` names. One that the journey lacks stays as it is, since old results can refer to it. */
export async function resolveStateId(
  { journey, testCases }: TestCaseSet,
  argument: string,
  input: string,
): Promise<string> {
  const text = input.trim();
  if (
    testCases.some(({ intendedPath, actualPath }) => intendedPath.includes(text) || actualPath.includes(text))
  )
    return text;
  const { states, stateNames } = await journey.loadGraph();
  if (stateNames.has(text)) return text;
  const exact = states.filter(({ name }) => name.trim() === text);
  const [state, other] =
    exact.length > 0
      ? exact
      : states.filter(({ id, name }) => equalsIgnoringCase(id, text) || equalsIgnoringCase(name, text));
  if (state && other)
    throw createInputError(
      `filter.${argument}`,
      `could mean the state ${quote(state.id)} or ${quote(other.id)}. Give one of those ids`,
    );
  return state?.id ?? text;
}
