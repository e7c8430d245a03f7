/**
 * Patronus matches a criterion's stored name exactly, and a result may be stored as `tone` or, with its revision, as
 * `tone:7`. Its list of criteria gives the exact names and their highest revisions, and so every possible stored name.
 * Without that list, a search omits the criterion and `matchesCriteria` filters the rows: slower, but complete.
 */
import { createInputError, GatewayError, quote } from '../../errors.ts';
import { describeKnownNames, matchMetricNames } from '../../metric-names.ts';
import type { PatronusClient } from './client.ts';
import { getCriteria, splitRevision } from './criteria.ts';
import type { Search } from './search.ts';

/** How many of the newest results are read to find the names of criteria that Patronus does not list. */
const SAMPLE_SIZE = 100;

/** Each revision costs one small call. A criterion with more revisions is matched locally. */
const MAX_PROBED_REVISIONS = 200;

interface Criterion {
  /** The exact name, with the revision if the input had one. */
  readonly name: string;
  /** Every name under which its results can be stored. Undefined if those are unknown. */
  readonly storedNames?: readonly string[];
}

const isVendorError = (error: unknown) =>
  error instanceof GatewayError && error.extensions.vendor === 'PATRONUS';

/** Resolves `Search.criteria` for one request. Each distinct name is resolved once. */
export class CriteriaResolver {
  readonly #patronus: PatronusClient;
  readonly #criteria = new Map<string, Promise<Criterion | undefined>>();
  #lastRevisions: Promise<ReadonlyMap<string, number> | undefined> | undefined;

  constructor(patronus: PatronusClient) {
    this.#patronus = patronus;
  }

  /** Returns `search` with the exact name of its criterion. Rejects with `BAD_USER_INPUT` if the account has none. */
  async resolveName(search: Search): Promise<Search> {
    if (search.criteria === undefined) return search;
    const criterion = await this.#getCriterion(search.criteria);
    return criterion ? { ...search, criteria: criterion.name } : { ...search, isCriteriaUnresolved: true };
  }

  /** Resolves the name, and returns disjoint searches that together match `search`: one for each stored name in use. */
  async splitByStoredName(search: Search): Promise<Search[]> {
    if (search.criteria === undefined) return [search];
    const resolved = await this.resolveName(search);
    const storedNames = (await this.#getCriterion(search.criteria))?.storedNames;
    if (!storedNames) return [resolved];
    // Probes carry no other filter, so that all pages and filters share their cached responses.
    const probes = await Promise.all(storedNames.map((name) => this.#fetchNewest(name, 1)));
    return storedNames
      .filter((_name, index) => probes[index]?.length)
      .map((storedCriteria) => ({ ...resolved, storedCriteria }));
  }

  #getCriterion(input: string) {
    return this.#criteria.getOrInsertComputed(input, () => this.#findCriterion(input));
  }

  /** Returns undefined if the list of criteria is unavailable, or if `input` refers to several criteria. */
  async #findCriterion(input: string): Promise<Criterion | undefined> {
    const lastRevisions = await (this.#lastRevisions ??= this.#patronus
      .listCriteria()
      .catch((error: unknown) => {
        if (!isVendorError(error)) throw error;
        return undefined;
      }));
    if (!lastRevisions) return undefined;

    const exactMatches = matchCriteria(input, lastRevisions).filter(({ name }) => name === input);
    if (exactMatches[0]) return exactMatches[0];

    // A client-side evaluator is not listed, and has no revisions. A deleted criterion may have had some.
    const [unlistedRow] = await this.#fetchNewest(input, 1);
    if (unlistedRow && !(splitRevision(input).revision ?? unlistedRow.criteria_revision))
      return { name: input, storedNames: [input] };
    if (unlistedRow) return { name: input };

    let matches = matchCriteria(input, lastRevisions);
    if (matches.length === 0) {
      const sample = await this.#fetchNewest(undefined, SAMPLE_SIZE);
      const sampledNames = sample.map(getCriteria).filter((name) => typeof name === 'string');
      matches = matchCriteria(input, new Map(sampledNames.map((name) => [name, undefined])));
      if (matches.length === 0)
        throw createUnknownCriterionError(input, [...lastRevisions.keys(), ...sampledNames]);
    }
    return matches.length === 1 ? matches[0] : undefined;
  }

  async #fetchNewest(storedCriteria: string | undefined, limit: number) {
    return (await this.#patronus.searchPage({ search: { storedCriteria }, direction: -1, limit })).rows;
  }
}

/** Returns the criteria that `input` refers to, as a name or else as `name:revision`. */
function matchCriteria(input: string, lastRevisions: ReadonlyMap<string, number | undefined>): Criterion[] {
  const names = matchMetricNames(input, lastRevisions.keys());
  if (names.length > 0)
    return names.map((name) => ({ name, storedNames: listStoredNames(name, lastRevisions.get(name)) }));
  const { name: baseName, revision } = splitRevision(input);
  if (revision === undefined) return [];
  return matchMetricNames(baseName, lastRevisions.keys()).map((name) => {
    const lastRevision = lastRevisions.get(name) ?? Infinity;
    if (revision > lastRevision)
      throw createInputError(
        'filter.criteria',
        `names revision ${revision} of ${quote(name)}, whose last revision is ${lastRevision}`,
      );
    return { name: `${name}:${revision}`, storedNames: [name, `${name}:${revision}`] };
  });
}

function listStoredNames(name: string, lastRevision: number | undefined): string[] | undefined {
  if (lastRevision === undefined || lastRevision > MAX_PROBED_REVISIONS) return undefined;
  return [name, ...Array.from({ length: lastRevision }, (_, index) => `${name}:${index + 1}`)];
}

const createUnknownCriterionError = (input: string, knownNames: readonly string[]) =>
  createInputError(
    'filter.criteria',
    `names ${quote(input)}, which is no criterion of this account. Patronus AI has ${describeKnownNames(input, knownNames)}`,
  );
