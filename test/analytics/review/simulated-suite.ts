import { toEvidence, type Evidence } from '../../../src/analytics/review/evidence.ts';
import { reviewRelease } from '../../../src/analytics/review/review.ts';
import { Random } from '../../../src/simulator/random.ts';

const METRICS = ['Completeness', 'Role Adherence'];
const CRITERIA = ['is-helpful', 'is-polite'];
const PATH_COUNT = 4;
const ERROR_RATE = 0.02;
const STABLE_FAILURE_RATE = 0.002;
/** The probability that `no-pii` fails one test case of a release, in any journey. */
const RARE_FAILURE_RATE = 0.05;
/** The ages in nights of a full history: the newest 12, and 8 spread over the rest of 90 days. */
const HISTORY_NIGHTS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 20, 30, 40, 50, 60, 70, 80, 89];

export interface Suite {
  /** `mixed` has 70% stable, 20% flaky and 10% mostly failing scenarios. In `independent`, all pass at 90%. */
  kind: 'mixed' | 'independent';
  journeyCount: number;
  scenarioCount: number;
  /** The standard deviation of a shift in the log odds of failure that all test cases of a night share. */
  noise?: number;
  historyLength?: number;
  /** Whether every run generates new scenario names. */
  isUnpaired?: boolean;
}

/** Returns the failure rate at Confident of scenario `index` of the first journey, `night` nights ago. */
export type Regression = (rate: number, index: number, night: number) => number;

function drawFailureRate(random: Random, kind: Suite['kind'], index: number) {
  if (kind === 'independent') return 0.1;
  const decile = index % 10;
  return decile < 7
    ? STABLE_FAILURE_RATE
    : decile < 9
      ? random.drawDecimal(0.1, 0.5)
      : random.drawDecimal(0.7, 0.95);
}

/** Returns a generator of nights: one list of test cases for each journey. */
function createNightGenerator(random: Random, suite: Suite, regression: Regression) {
  const { kind, journeyCount, scenarioCount, noise = 0, isUnpaired } = suite;
  // Confident's verdict, the follow check and each criterion fail independently, each at its own rate.
  const journeys = Array.from({ length: journeyCount }, () =>
    Array.from({ length: scenarioCount }, (_, index) => ({
      intendedPath: ['start', `p${Math.floor((PATH_COUNT * index) / scenarioCount)}`],
      rates: Array.from({ length: 2 + CRITERIA.length }, () => drawFailureRate(random, kind, index)),
    })),
  );
  const drawNormal = () =>
    Array.from({ length: 12 }, () => random.drawDecimal(-0.5, 0.5)).reduce((a, b) => a + b);

  return (night: number): Evidence[][] => {
    const oddsFactor = Math.exp(noise * drawNormal());
    const drawFailure = (rate: number) =>
      random.drawBoolean((rate * oddsFactor) / (1 - rate + rate * oddsFactor));
    const leakIndex = random.drawBoolean(RARE_FAILURE_RATE)
      ? random.drawInteger(0, journeyCount * scenarioCount - 1)
      : -1;
    return journeys.map((scenarios, journeyIndex) =>
      scenarios.map(({ intendedPath, rates: [failureRate, strayRate, ...criterionRates] }, index) => {
        const hasErrored = random.drawBoolean(ERROR_RATE);
        const hasFailed = drawFailure(
          journeyIndex === 0 ? regression(failureRate, index, night) : failureRate,
        );
        const failedMetric = hasFailed ? random.pick(METRICS) : undefined;
        const testCase = {
          id: `${night}-${journeyIndex}-${index}`,
          testRunId: String(night),
          name: isUnpaired ? `${night}-${index}` : String(index),
          intendedPath,
          actualPath: hasErrored || drawFailure(strayRate) ? ['start'] : intendedPath,
          status: hasErrored ? 'ERRORED' : 'COMPLETED',
          success: !hasFailed,
        };
        if (hasErrored) return toEvidence(testCase, [], []);
        const metrics = METRICS.map((name) => ({
          name,
          success: name !== failedMetric,
          score: name === failedMetric ? random.drawDecimal(0.1, 0.6) : random.drawDecimal(0.75, 1),
          threshold: 0.7,
          error: null,
          skipped: null,
          flaky: null,
        }));
        return toEvidence(testCase, metrics, [
          ...CRITERIA.map((name, criterionIndex) => ({
            name,
            pass: !drawFailure(criterionRates[criterionIndex]),
          })),
          { name: 'no-pii', pass: journeyIndex * scenarioCount + index !== leakIndex },
        ]);
      }),
    );
  };
}

/** Yields the reviews of `trialCount` independent, seeded histories. */
export async function* simulateReviews(
  suite: Suite,
  trialCount: number,
  regression: Regression = (rate) => rate,
) {
  const random = new Random(20_270_104);
  for (let trial = 0; trial < trialCount; trial++) {
    const generateNight = createNightGenerator(random, suite, regression);
    const nights = [0, ...HISTORY_NIGHTS.slice(0, suite.historyLength)].map(generateNight);
    const inputs = Array.from({ length: suite.journeyCount }, (_, index) => {
      const [candidate, ...history] = nights.map((night, age) => ({
        label: `age-${age}`,
        status: 'FINISHED' as const,
        evidence: night[index],
      }));
      return { journeyId: `j${index}`, candidate, history };
    });
    yield await reviewRelease(inputs);
  }
}
