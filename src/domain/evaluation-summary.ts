import { computeAgreement, getPatronusVerdict, type Agreement } from '../analytics/agreement.ts';
import { computePatronusMetrics, type Metric } from '../analytics/metrics.ts';
import { getConfidentVerdict } from '../analytics/outcome.ts';
import { computePassRate, countVerdictsBy, type PassRate } from '../analytics/pass-rate.ts';
import { evaluateStates, type PlacedJudgement, type StateEvaluation } from '../analytics/states.ts';
import type { LinkedJudgement } from '../results/judgement.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import type { Search } from '../vendors/patronus/search.ts';
import { Conversation } from './conversation.ts';
import type { TestCaseSet } from './test-case-set.ts';

type Judgements = ReadonlyMap<TestCase, readonly LinkedJudgement[]>;

export interface States {
  /** Worst first. */
  readonly states: readonly StateEvaluation<TestCase>[];
  /** How many linked results are on no state. */
  readonly unplaced: number;
}

/** The Patronus results linked to a set of test cases. */
export class EvaluationSummary {
  readonly set: TestCaseSet;
  readonly #judgements: Judgements;
  #linked: number | undefined;
  #passRate: PassRate | undefined;
  #metrics: Metric[] | undefined;
  #agreement: Agreement<TestCase> | undefined;
  #placed: Promise<PlacedJudgement<TestCase>[]> | undefined;
  #states: Promise<States> | undefined;

  static async load(set: TestCaseSet, search: Search | null): Promise<EvaluationSummary> {
    const { evaluations } = set.journey.project.loaders;
    return new EvaluationSummary(set, await evaluations.judgements(set.testCases, search));
  }

  constructor(set: TestCaseSet, judgements: Judgements) {
    this.set = set;
    this.#judgements = judgements;
  }

  readonly getJudgements = (testCase: TestCase) => this.#judgements.get(testCase) ?? [];

  readonly getVerdict = (testCase: TestCase) => getPatronusVerdict(this.getJudgements(testCase));

  get linked(): number {
    return (this.#linked ??= this.set.testCases.filter(
      (testCase) => this.getJudgements(testCase).length > 0,
    ).length);
  }

  get unlinked(): number {
    return this.set.testCases.length - this.linked;
  }

  get passRate(): PassRate {
    return (this.#passRate ??= computePassRate(countVerdictsBy(this.set.testCases, this.getVerdict)));
  }

  get metrics(): readonly Metric[] {
    return (this.#metrics ??= computePatronusMetrics(this.set.testCases.flatMap(this.getJudgements)));
  }

  get agreement(): Agreement<TestCase> {
    return (this.#agreement ??= computeAgreement(this.set.testCases, getConfidentVerdict, this.getVerdict));
  }

  /** The results by the state of the answer that each judged. It reads the runs that have results. */
  loadStates(): Promise<States> {
    return (this.#states ??= this.#getPlacements().then((placed) => ({
      states: evaluateStates(placed),
      unplaced: placed.filter(({ stateId }) => stateId === null).length,
    })));
  }

  #getPlacements() {
    return (this.#placed ??= this.#loadPlacements());
  }

  async #loadPlacements() {
    const { project } = this.set.journey;
    const linked = this.set.testCases.filter((testCase) => this.getJudgements(testCase).length > 0);
    const conversations = await project.loaders.testRuns.conversations(linked);
    return linked.flatMap((testCase, index) => {
      const stored = conversations[index];
      const conversation = stored && new Conversation(project, testCase, stored);
      return this.getJudgements(testCase).map((judgement) => ({
        testCase,
        judgement,
        stateId: conversation?.locateAnswer(judgement)?.stateId ?? null,
      }));
    });
  }
}
