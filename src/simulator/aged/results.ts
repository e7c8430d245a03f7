import { formatMicroseconds } from '../instant.ts';
import { compareKeys, findPartitionPoint, ResultIndex } from '../patronus/result-index.ts';
import type { Entry, IndexFilter, Results } from '../patronus/result-index.ts';
import type { SimulatedResult } from '../records.ts';
import * as rows from './rows.ts';
import { DAY_US, type Shape } from './shape.ts';

/** An id is the microsecond of recording times this, plus a serial number. So ids follow the clock. */
const IDS_PER_MICROSECOND = 64n;
const SERIALS = { simulation: 0n, production: 1n, added: 2n };

/** Results that are numbered in time order, and generated from their number. */
interface Series {
  serial: bigint;
  timeUs(number: number): number;
  verdict(number: number): rows.Verdict;
  details(number: number): Partial<SimulatedResult>;
  /** The range of numbers whose results may have `tags`. `end` is exclusive. */
  range(tags: Record<string, string>): [start: number, end: number];
}

function createSimulationSeries(shape: Shape): Series {
  const { resultsPerCase, journeys, days, casesPerRun } = shape;
  const toCoordinates = (number: number) => shape.toCoordinates(Math.floor(number / resultsPerCase));
  return {
    serial: SERIALS.simulation,
    timeUs: (number) =>
      shape.getStartUs(toCoordinates(number)) +
      Math.floor((((number % resultsPerCase) + 0.5) * shape.caseUs) / resultsPerCase),
    verdict: (number) =>
      rows.generateSimulationVerdict(shape, toCoordinates(number), number % resultsPerCase),
    details: (number) => rows.createSimulationDetails(toCoordinates(number), number % resultsPerCase),
    range(tags) {
      if (Object.keys(tags).length === 0) return [0, days * journeys * casesPerRun * resultsPerCase];
      const coordinates = rows.parseTestCaseId(tags[rows.TEST_CASE_TAG] ?? '');
      if (!coordinates || !(coordinates.day < days)) return [0, 0];
      const first = shape.toSequenceNumber(coordinates) * resultsPerCase;
      return [first, first + resultsPerCase];
    },
  };
}

function createProductionSeries(shape: Shape): Series {
  const { firstNightUs, productionPerDay, nowMs } = shape;
  const count = Math.floor(((nowMs * 1000 - firstNightUs) / DAY_US) * productionPerDay);
  return {
    serial: SERIALS.production,
    timeUs: (number) => firstNightUs + Math.floor(number * (DAY_US / productionPerDay)) + 7,
    verdict: (number) => rows.generateProductionVerdict(shape, number),
    details: rows.createProductionDetails,
    range: (tags) => [0, Object.keys(tags).every((key) => key === 'region') ? count : 0],
  };
}

function* iterateSeries(series: Series, filter: IndexFilter, descending: boolean): Generator<Entry> {
  const { after_datetime, before_datetime, after_id, before_id, app, criteria, pass } = filter;
  // Only added results can have feedback.
  if ((filter.evaluation_feedback_status ?? 'notgiven') !== 'notgiven') return;
  const tags = Object.entries(filter.tags ?? {});
  const toMicroseconds = (bound: bigint | null | undefined, unit: bigint) =>
    bound == null ? [] : Number(bound / unit);
  const fromUs = Math.max(
    ...[toMicroseconds(after_datetime, 1000n), toMicroseconds(after_id, IDS_PER_MICROSECOND)].flat(),
  );
  const toUs = Math.min(
    ...[toMicroseconds(before_datetime, 1000n), toMicroseconds(before_id, IDS_PER_MICROSECOND)].flat(),
  );

  const [low, high] = series.range(filter.tags ?? {});
  const start = findPartitionPoint(low, high, (number) => series.timeUs(number) >= fromUs);
  const end = findPartitionPoint(low, high, (number) => series.timeUs(number) > toUs);

  for (let step = 0; step < end - start; step++) {
    const number = descending ? end - 1 - step : start + step;
    const verdict = series.verdict(number);
    if ((app ?? verdict.app) !== verdict.app) return;
    if ((criteria ?? verdict.criteria) !== verdict.criteria || (pass ?? verdict.pass) !== verdict.pass)
      continue;
    const details = series.details(number);
    if (!tags.every(([key, value]) => details.tags?.[key] === value)) continue;

    const timeUs = series.timeUs(number);
    const id = BigInt(timeUs) * IDS_PER_MICROSECOND + series.serial;
    const row = rows.createFullRow(verdict, details, {
      id: String(id),
      created_at: formatMicroseconds(timeUs),
    });
    yield { row, id, time: BigInt(timeUs) * 1000n, sampleId: undefined };
  }
}

function* mergeByTime(sources: Iterable<Entry>[], descending: boolean): Generator<Entry> {
  const heads = sources
    .map((source) => source[Symbol.iterator]())
    .map((rest) => ({ rest, entry: rest.next().value as Entry | undefined }));
  for (;;) {
    const next = heads.reduce((a, b) =>
      !b.entry || (a.entry && compareKeys(a.entry.time, b.entry.time) < 0 !== descending) ? a : b,
    );
    if (!next.entry) return;
    yield next.entry;
    next.entry = next.rest.next().value as Entry | undefined;
  }
}

/** An aged account's Patronus results: the generated ones, plus those added, less those deleted. */
export class AgedResults implements Results {
  readonly #series: Series[];
  readonly #added: SimulatedResult[] = [];
  readonly #deleted = new Set<string>();
  #index = new ResultIndex([], 'exact');
  #clockUs: number;

  constructor(shape: Shape) {
    this.#series = [createSimulationSeries(shape), createProductionSeries(shape)];
    this.#clockUs = shape.nowMs * 1000;
  }

  add(fields: Partial<SimulatedResult>): SimulatedResult {
    this.#clockUs = Math.max(this.#clockUs + 1, Date.now() * 1000);
    const id = String(BigInt(this.#clockUs) * IDS_PER_MICROSECOND + SERIALS.added);
    const row = rows.createFullRow({ id, created_at: formatMicroseconds(this.#clockUs) }, fields);
    this.#added.push(row);
    return row;
  }

  delete(id: string): void {
    this.#deleted.add(id);
  }

  get(id: string): SimulatedResult | undefined {
    if (this.#deleted.has(id) || !/^\d+$/.test(id)) return undefined;
    const generated = this.#series.flatMap((series) => [
      ...iterateSeries(series, { after_id: BigInt(id), before_id: BigInt(id) }, false),
    ]);
    return this.#getAddedIndex().get(id) ?? generated.find(({ row }) => row.id === id)?.row;
  }

  *dated(filter: IndexFilter, descending: boolean): Generator<Entry> {
    const generated = this.#series.map((series) => iterateSeries(series, filter, descending));
    for (const entry of mergeByTime(
      [...generated, this.#getAddedIndex().dated(filter, descending)],
      descending,
    )) {
      if (!this.#deleted.has(entry.row.id)) yield entry;
    }
  }

  undated(filter: IndexFilter): Entry[] {
    return this.#getAddedIndex()
      .undated(filter)
      .filter(({ row }) => !this.#deleted.has(row.id));
  }

  listCriteriaRows(): SimulatedResult[] {
    return [...rows.CRITERIA.map((criteria) => rows.createFullRow({ criteria })), ...this.#added];
  }

  #getAddedIndex(): ResultIndex {
    if (this.#index.size !== this.#added.length) this.#index = new ResultIndex(this.#added, 'exact');
    return this.#index;
  }
}
