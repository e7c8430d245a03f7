import { computeConformance, type Conformance } from '../analytics/conformance.ts';
import { applyExpectations } from '../analytics/expectations.ts';
import type { Policy } from '../analytics/review/policy.ts';
import { GatewayError, ignoreGatewayError, quote } from '../errors.ts';
import { JOURNEY_TAG } from '../loaders/link.ts';
import type { Loaders } from '../loaders/loaders.ts';
import type { RunFilter } from '../runs/run-list.ts';
import { isUsableId, metricOutcomesOf, type TestCase } from '../vendors/confident/wire.ts';
import type { Search } from '../vendors/patronus/search.ts';
import { getTag, type EvaluationResult } from '../vendors/patronus/wire.ts';
import { Conversation, type Turn } from './conversation.ts';
import { Diagrams } from './diagrams.ts';
import { toSearch, type EvaluationFilter } from './evaluation-filter.ts';
import { Journey } from './journey.ts';

/**
 * The root of one request's domain objects. Each exists once in a request and memoizes what it computes, so fields
 * and aliases that select the same statistic share it.
 */
export class Project {
  readonly loaders: Loaders;
  /** The policy file's content, which is empty if there is no file. */
  readonly policy: Policy;
  readonly #journeys = new Map<string, Journey>();
  readonly #conformances = new Map<TestCase, Conformance>();
  readonly #conversations = new Map<TestCase, Promise<Conversation | null>>();
  readonly #searches = new Map<unknown, Search | null>();
  #diagrams: Diagrams | undefined;

  constructor(loaders: Loaders, policy: Policy) {
    this.loaders = loaders;
    this.policy = policy;
  }

  get diagrams(): Diagrams {
    return (this.#diagrams ??= new Diagrams(this.loaders.limits));
  }

  /** This calls no vendor, so the journey may not exist. */
  getJourney(id: string): Journey {
    return this.#journeys.getOrInsertComputed(id, () => new Journey(this, id));
  }

  async listJourneys(): Promise<Journey[]> {
    return (await this.loaders.journeys.list()).map(({ id, name }) =>
      Object.assign(this.getJourney(id), { listedName: name }),
    );
  }

  /** Returns the filter for the policy file's mainline, or undefined if every run is on it. */
  getMainline(): Promise<RunFilter | undefined> {
    return this.loaders.runs.resolveMainline(this.policy.mainline);
  }

  async testCase(id: string, journeyId?: string): Promise<TestCase> {
    const testCase = await this.loaders.journeys.findTestCase({ id, journeyId });
    if (testCase) return testCase;
    const fieldNode = journeyId === undefined ? 'any journey of the project' : `journey ${quote(journeyId)}`;
    throw new GatewayError(
      'NOT_FOUND',
      `There is no test case ${quote(id)} in ${fieldNode}. Check the ids.`,
      {
        vendor: 'CONFIDENT',
      },
    );
  }

  /** Returns `testCase` with its expectations counted, or unchanged if its conversation field will fail. */
  async withExpectations(testCase: TestCase): Promise<TestCase> {
    try {
      return applyExpectations(
        testCase,
        metricOutcomesOf(await this.loaders.testRuns.conversation(testCase)),
      );
    } catch (error) {
      ignoreGatewayError(error);
      return testCase;
    }
  }

  /** The test case that a result judged. Null when it is untagged, out of scope or in no journey. */
  findJudgedTestCase(result: EvaluationResult): Promise<TestCase | null> | null {
    const { link, journeys } = this.loaders;
    const id = link.testCaseIdOf(result);
    if (id === undefined || !link.isInScope(result)) return null;
    const journeyTag = getTag(result, JOURNEY_TAG)?.trim() ?? '';
    const instant = result.created_at?.instant;
    return journeys.findTestCase({
      id,
      likelyJourneyId: isUsableId(journeyTag) ? journeyTag : undefined,
      aroundMs: instant === undefined ? undefined : Number(instant / 1_000_000n),
    });
  }

  /** Null until Confident has stored it. */
  loadConversation(testCase: TestCase): Promise<Conversation | null> {
    let conversation = this.#conversations.get(testCase);
    if (!conversation) {
      const loading = this.loaders.testRuns.conversation(testCase);
      conversation = loading.then((stored) => stored && new Conversation(this, testCase, stored));
      this.#conversations.set(testCase, conversation);
    }
    return conversation;
  }

  /** The turn that a result judged, if that can be determined. */
  async findJudgedTurn(result: EvaluationResult): Promise<Turn | null> {
    const testCase = await this.findJudgedTestCase(result);
    const conversation = testCase && (await this.loadConversation(testCase));
    return conversation?.findJudgedTurn(result) ?? null;
  }

  /** Test cases are plain records that requests share, so their conformance is memoized here. */
  readonly getConformance = (testCase: TestCase): Conformance =>
    this.#conformances.getOrInsertComputed(testCase, computeConformance);

  /** Converts the `filter` of `fieldNode` once, however many test cases resolve that field. */
  getFieldSearch(fieldNode: unknown, filter?: EvaluationFilter | null): Search | null {
    return this.#searches.getOrInsertComputed(fieldNode, () => toSearch(filter));
  }
}
