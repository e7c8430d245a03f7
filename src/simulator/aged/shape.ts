export interface AgedOptions {
  seed?: number;
  /** Named `j0`, `j1` and so on. They run one after another, every night. */
  journeys?: number;
  /** The nights are numbered from 0, so the last is `days - 1`. */
  days?: number;
  /** From the start of one night to the next: a day by default. `days` counts nights of any interval. */
  nightIntervalMs?: number;
  /** For each journey. */
  casesPerRun?: number;
  resultsPerCase?: number;
  /** Results with no test case, spread evenly from the first night until `nowMs`. */
  productionPerDay?: number;
  /** How long before `nowMs` the last night ended. */
  hoursAgo?: number;
  nowMs?: number;
  /** One run a night for all journeys, `run-all-<day>`, in place of `run-<journey>-<day>` for each. */
  sharedRuns?: boolean;
}

export const DAY_US = 86_400_000_000;
const HOUR_US = DAY_US / 24;
const DEFAULT_CASE_US = 2_000_000;

/** Identifies a generated test case. */
export interface CaseCoordinates {
  journey: number;
  day: number;
  scenario: number;
}

/** Returns functions that compute the times and verdicts of an aged account, so that no row need be stored. */
export function createShape(options: AgedOptions) {
  const { seed = 1, journeys = 1, days = 365, casesPerRun = 200, resultsPerCase = 5 } = options;
  const { productionPerDay = 0, hoursAgo = 8, nowMs = Date.now(), sharedRuns = false } = options;

  const casesPerNight = journeys * casesPerRun;
  const intervalUs = options.nightIntervalMs ? options.nightIntervalMs * 1000 : DAY_US;
  const caseUs = Math.min(DEFAULT_CASE_US, Math.floor(intervalUs / 2 / casesPerNight / 1000) * 1000);
  const lastNightUs = Math.floor((nowMs * 1000 - hoursAgo * HOUR_US - casesPerNight * caseUs) / 1e6) * 1e6;
  const firstNightUs = lastNightUs - (days - 1) * intervalUs;

  return {
    ...{ journeys, days, casesPerRun, resultsPerCase, productionPerDay, nowMs, caseUs, firstNightUs },
    getStartUs: ({ journey, day, scenario }: CaseCoordinates) =>
      firstNightUs + day * intervalUs + (journey * casesPerRun + scenario) * caseUs,
    getRunId: (journey: number, day: number) => `run-${sharedRuns ? 'all' : journey}-${day}`,

    /** Test cases are numbered in the order in which they ran. */
    toCoordinates: (number: number): CaseCoordinates => ({
      day: Math.floor(number / casesPerNight),
      journey: Math.floor(number / casesPerRun) % journeys,
      scenario: number % casesPerRun,
    }),
    toSequenceNumber: ({ journey, day, scenario }: CaseCoordinates) =>
      day * casesPerNight + journey * casesPerRun + scenario,

    /** A random draw that depends only on the seed and `keys`, so that rows can be generated in any order. */
    drawBoolean(probability: number, ...keys: number[]): boolean {
      const hash = keys.reduce((state, key) => mixHash(state + key), mixHash(seed));
      return hash < probability * 2 ** 32;
    },
  };
}

export type Shape = ReturnType<typeof createShape>;

/** MurmurHash3's finaliser. */
function mixHash(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
