import type { Evidence, MetricName, Vendor } from '../analytics/review/evidence.ts';
import { createMetricGetter } from '../analytics/review/measures.ts';
import { listFailures } from '../analytics/review/pairing.ts';
import { listFailedMetrics, type ScenarioChange } from '../analytics/review/scenarios.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import { readable } from '../vendors/unreadable.ts';
import type { ReviewedJourney } from './reviewed-journey.ts';

/** The failure of a scenario in the candidate that best explains the review. */
export class ScenarioFailure {
  readonly vendor: Vendor;
  /** Undefined if Confident failed the test case without a failed metric. */
  readonly metric: MetricName | undefined;
  readonly testCase: TestCase;
  readonly #evidence: Evidence;
  readonly #source: ReviewedJourney;

  /** Prefers a metric that newly fails, and then the order of the journey's findings. */
  static find(scenario: ScenarioChange, source: ReviewedJourney): ScenarioFailure | undefined {
    const { findings } = source.verdict;
    const getRank = ({ vendor, name }: MetricName) => {
      const index = findings.findIndex(({ metric }) => metric?.vendor === vendor && metric.name === name);
      return index < 0 ? findings.length : index;
    };
    const [metric] = listFailedMetrics(scenario).sort(
      (a, b) => Number(b.isNew) - Number(a.isNew) || getRank(a) - getRank(b),
    );
    const [evidence] = listFailures(
      scenario.candidate,
      metric ? createMetricGetter(metric) : ({ verdict }) => verdict,
    );
    const [testCase] = source.toTestCases(evidence ? [evidence] : []);
    return evidence && testCase && new ScenarioFailure(metric, evidence, testCase, source);
  }

  constructor(
    metric: MetricName | undefined,
    evidence: Evidence,
    testCase: TestCase,
    source: ReviewedJourney,
  ) {
    this.vendor = metric?.vendor ?? 'CONFIDENT';
    this.metric = metric;
    this.testCase = testCase;
    this.#evidence = evidence;
    this.#source = source;
  }

  /** Confident judges whole conversations, so for its metrics this is the state of Patronus's first failure. */
  async getStateId(): Promise<string | undefined> {
    const failures = await this.#listPatronusFailures();
    return failures.find(({ stateId }) => stateId !== null)?.stateId ?? undefined;
  }

  async getReason(): Promise<string | null | undefined> {
    const { project } = this.#source.journey;
    if (this.vendor === 'PATRONUS') {
      const failures = await this.#listPatronusFailures();
      const failure = failures.find(({ stateId }) => stateId !== null) ?? failures[0];
      return (
        failure &&
        readable((await project.loaders.evaluations.byId.load(BigInt(failure.resultId))).explanation)
      );
    }
    const { renameMetric } = this.#source.verdict.timeline;
    const results = readable((await project.loadConversation(this.testCase))?.stored.metricsData ?? []);
    return readable(
      results.find(({ name }) => renameMetric({ vendor: 'CONFIDENT', name }) === this.metric?.name)?.reason,
    );
  }

  #listPatronusFailures() {
    return this.#source.listPatronusFailures(
      this.#evidence,
      this.vendor === 'PATRONUS' ? this.metric : undefined,
    );
  }
}
