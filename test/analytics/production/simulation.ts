/** Generates production traffic as aggregated counts, so that hundreds of days can be reviewed in seconds. */
import { reviewTraffic } from '../../../src/analytics/production/review.ts';
import { HOUR_MS, ReviewWindow } from '../../../src/analytics/production/window.ts';
import { Random } from '../../../src/simulator/random.ts';

export const MONDAY_MS = Date.parse('2027-01-04T00:00:00Z');
export const PASS_RATES = { hallucination: 0.95, helpful: 0.9, polite: 0.97, 'no-pii': 0.99 };

const LANGUAGES = { en: 0.6, de: 0.2, fr: 0.15, ja: 0.05 };
const CHANNELS = { web: 0.7, mobile: 0.3 };
/** Added to the log-odds of passing. */
const DIFFICULTIES = { en: 0.1, de: 0.1, fr: -0.3, ja: 0, web: 0.1, mobile: -0.2 };
const WEEKEND_VOLUME = 0.5;

const labelsByKey = new Map();
const internLabels = (labels: object) =>
  labelsByKey.getOrInsertComputed(JSON.stringify(labels), () => new Map(Object.entries(labels)));

const drawUniform = (random: Random) => (random.drawInteger(0, 2 ** 30) + 0.5) / (2 ** 30 + 1);

const drawNormal = (random: Random) =>
  Math.sqrt(-2 * Math.log(drawUniform(random))) * Math.cos(2 * Math.PI * drawUniform(random));

/** By inversion, which takes one draw and as many steps as there are successes. */
function drawBinomial(random: Random, trialCount: number, probability: number): number {
  if (probability > 0.5) return trialCount - drawBinomial(random, trialCount, 1 - probability);
  let [count, mass, remainder] = [0, (1 - probability) ** trialCount, drawUniform(random)];
  while (remainder > mass && count < trialCount) {
    remainder -= mass;
    mass *= ((trialCount - count) / ++count) * (probability / (1 - probability));
  }
  return count;
}

export interface Source {
  criteria: string;
  labels: Record<string, string>;
  /** The expected number of results in this hour. */
  volume: number;
  passRate: number;
  /** The mean scores of passes and of failures. */
  scores: [number, number];
  hoursAgo: number;
  isWeekend: boolean;
}

export interface Scenario {
  resultsPerDay?: number;
  /** The day-to-day standard deviation of the log-odds. 0.2 is 1 point at 95%, and 1.8 points at 90%. */
  dailyNoise?: number;
  /** How many consecutive results share one verdict. */
  sessionSize?: number;
  hours?: number;
  referenceDays?: number;
  endMs?: number;
  /** Edits the source of one hour, criterion and combination of labels, or splits it into several. */
  edit?: (source: Source) => Partial<Source> | Partial<Source>[] | false | undefined;
}

/** Volume peaks in the afternoon and halves on weekends. Nights and weekends also pass a little less often. */
function* listSources(random: Random, window: ReviewWindow, scenario: Scenario): Generator<Source> {
  const { resultsPerDay = 5000, dailyNoise = 0.2 } = scenario;
  const hourlyVolume = resultsPerDay / 24 / Object.keys(PASS_RATES).length / ((5 + 2 * WEEKEND_VOLUME) / 7);
  for (const [criteria, baseRate] of Object.entries(PASS_RATES)) {
    let [noise, volumeNoise] = [0, 0];
    for (let timeMs = window.referenceStartMs; timeMs < window.endMs; timeMs += HOUR_MS) {
      const date = new Date(timeMs);
      if (date.getUTCHours() === 0 || timeMs === window.referenceStartMs) {
        [noise, volumeNoise] = [dailyNoise * drawNormal(random), 0.15 * drawNormal(random)];
      }
      const isWeekend = date.getUTCDay() % 6 === 0;
      const cycle = Math.cos((2 * Math.PI * (date.getUTCHours() - 14)) / 24);
      const volume =
        hourlyVolume * Math.exp(volumeNoise) * (1 + 0.8 * cycle) * (isWeekend ? WEEKEND_VOLUME : 1);
      const logOdds = Math.log(baseRate / (1 - baseRate)) + noise + 0.1 * cycle - (isWeekend ? 0.1 : 0);
      for (const [language, languageRatio] of Object.entries(LANGUAGES)) {
        for (const [channel, channelRatio] of Object.entries(CHANNELS)) {
          yield {
            criteria,
            labels: { model: 'bot-1', revision: '1', 'tag:lang': language, 'tag:channel': channel },
            volume: volume * languageRatio * channelRatio,
            passRate: 1 / (1 + Math.exp(-logOdds - DIFFICULTIES[language] - DIFFICULTIES[channel])),
            scores: [0.85, 0.25],
            hoursAgo: (window.endMs - timeMs) / HOUR_MS,
            isWeekend,
          };
        }
      }
    }
  }
}

function createCell(
  random: Random,
  timeMs: number,
  labels: object,
  pass: boolean,
  count: number,
  meanScore: number,
) {
  const sum = count * meanScore + 0.05 * Math.sqrt(count) * drawNormal(random);
  const scores = { count, sum, squareSum: sum ** 2 / count + (count - 1) * 0.05 ** 2, min: 0, max: 1 };
  return { timeMs, labels, evaluatorId: 'judge', pass, count, scores };
}

/** Unless `endMs` is given, `seed` also selects the weekday and the hour at which the review ends. */
export function simulateReview(seed: number, scenario: Scenario = {}) {
  const random = new Random(seed);
  const { hours = 24, referenceDays = 14, sessionSize = 1, edit } = scenario;
  const endMs = scenario.endMs ?? MONDAY_MS + random.drawInteger(0, 7 * 24 - 1) * HOUR_MS;
  const window = new ReviewWindow(endMs, hours, referenceDays);
  const cellsByCriteria = new Map();
  for (const base of listSources(random, window, scenario)) {
    for (const changes of [edit?.(base)].flat()) {
      const { criteria, labels, volume, passRate, scores, hoursAgo } = changes
        ? { ...base, ...changes }
        : base;
      const sessionCount = drawBinomial(random, 10_000, volume / sessionSize / 10_000);
      if (sessionCount === 0) continue;
      const passedCount = drawBinomial(random, sessionCount, Math.max(passRate, 0));
      const cells = cellsByCriteria.getOrInsertComputed(criteria, () => []);
      const shared = [random, endMs - hoursAgo * HOUR_MS, internLabels(labels)] as const;
      if (passedCount > 0) cells.push(createCell(...shared, true, passedCount * sessionSize, scores[0]));
      if (passedCount < sessionCount) {
        cells.push(createCell(...shared, false, (sessionCount - passedCount) * sessionSize, scores[1]));
      }
    }
  }
  const criteria = [...cellsByCriteria].map(([name, cells]) => ({
    app: 'production',
    criteria: name,
    cells,
  }));
  return { ...runReview(criteria, window), endMs };
}

export function runReview(...parameters: Parameters<typeof reviewTraffic>) {
  const steps = reviewTraffic(...parameters);
  for (;;) {
    const { done, value } = steps.next();
    if (done) return value;
  }
}
