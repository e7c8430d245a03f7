import type { Evidence, MetricName } from '../analytics/review/evidence.ts';
import type { JourneyInput } from '../analytics/review/input.ts';
import type { JourneyVerdict } from '../analytics/review/review.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import type { Journey } from './journey.ts';
import type { JudgedRelease, JudgedSelection } from './judged-release.ts';

export type JudgedJourney = JudgedSelection & Pick<JourneyInput, 'journeyId'>;

/** Maps a journey's verdict, which refers to evidence and ages, back to test cases, results and releases. */
export class ReviewedJourney {
  readonly verdict: JourneyVerdict<JudgedJourney>;
  readonly journey: Journey;
  readonly candidate: JudgedRelease | undefined;
  readonly baseline: JudgedRelease | undefined;
  #testCases: Map<string, { testCase: TestCase; side: JudgedRelease }> | undefined;

  constructor(verdict: JourneyVerdict<JudgedJourney>) {
    this.verdict = verdict;
    this.journey = verdict.input.journey;
    this.candidate = verdict.input.candidate;
    this.baseline = verdict.baselineAge ? this.getRelease(verdict.baselineAge) : undefined;
  }

  getRelease(age: number): JudgedRelease | undefined {
    return age === 0 ? this.candidate : this.verdict.input.history[age - 1];
  }

  /** The baseline's test cases, under the metric names and thresholds that the review used. */
  get baselineEvidence(): readonly Evidence[] {
    const { baselineAge, timeline } = this.verdict;
    return (baselineAge && timeline.releases[baselineAge]) || [];
  }

  /** Omits `evidence` that belongs to neither side of this journey. */
  toTestCases(evidence: readonly Evidence[]): TestCase[] {
    return evidence.flatMap(({ id }) => this.#findTestCase(id)?.testCase ?? []);
  }

  /** Returns the failed Patronus results of a test case, on `criterion` or on any, each with the state of its answer. */
  async listPatronusFailures({ id }: Evidence, criterion?: MetricName) {
    const { testCase, side } = this.#findTestCase(id) ?? {};
    if (!testCase) return [];
    const { renameMetric } = this.verdict.timeline;
    const failures = (side?.patronus?.getJudgements(testCase) ?? []).filter(
      ({ pass, name }) =>
        pass === false && (!criterion || renameMetric({ vendor: 'PATRONUS', name }) === criterion.name),
    );
    const conversation = failures.length > 0 ? await this.journey.project.loadConversation(testCase) : null;
    return failures.map((result) => ({
      resultId: result.id,
      stateId: conversation?.locateAnswer(result)?.stateId ?? null,
    }));
  }

  #findTestCase(id: string) {
    this.#testCases ??= new Map(
      [this.baseline, this.candidate].flatMap((side) =>
        side
          ? [side.release.testCases, ...side.release.laterAttempts]
              .flat()
              .map((testCase) => [testCase.id, { testCase, side }] as const)
          : [],
      ),
    );
    return this.#testCases.get(id);
  }
}
