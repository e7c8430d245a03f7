import {
  createTurnLocator,
  getTurnStates,
  type JudgedAnswer,
  type TurnLocation,
} from '../analytics/placement.ts';
import type { Conversation as Stored, ConversationTurn, TestCase } from '../vendors/confident/wire.ts';
import { getJudgedAnswer, hashText } from '../vendors/patronus/judged-answer.ts';
import type { EvaluationResult } from '../vendors/patronus/wire.ts';
import { isUnreadable, readable } from '../vendors/unreadable.ts';
import { EVERYTHING } from './evaluation-filter.ts';
import type { Project } from './project.ts';

export interface Turn {
  readonly conversation: Conversation;
  readonly index: number;
  readonly role: string;
  readonly content: ConversationTurn['content'];
  readonly stored: ConversationTurn;
  /** The state of this turn if it is the user's, or else of the user turn that it answers. */
  readonly stateId: string | null;
}

/** A test case's turns, and Confident's results for it. */
export class Conversation {
  readonly testCase: TestCase;
  readonly stored: Stored;
  readonly #project: Project;
  #turns: Turn[] | undefined;
  #locator: ReturnType<typeof createTurnLocator> | undefined;
  #resultsByTurn: Promise<Map<number | undefined, EvaluationResult[]>> | undefined;

  constructor(project: Project, testCase: TestCase, stored: Stored) {
    this.#project = project;
    this.testCase = testCase;
    this.stored = stored;
  }

  get turns(): readonly Turn[] {
    if (this.#turns) return this.#turns;
    const turns = readable(this.stored.turns);
    const stateIds = getTurnStates(turns, this.testCase.actualPath);
    return (this.#turns = turns.map((stored, index) => ({
      conversation: this,
      index,
      role: stored.role,
      content: stored.content,
      stored,
      stateId: stateIds[index] ?? null,
    })));
  }

  /** Returns the location of `answer`, or null if no single turn matches or the turns failed to decode. */
  locateAnswer(answer: JudgedAnswer): TurnLocation | null {
    const { turns } = this.stored;
    this.#locator ??= createTurnLocator(isUnreadable(turns) ? [] : turns, this.testCase.actualPath, hashText);
    return this.#locator(answer);
  }

  /** The assistant turn that a result of this test case judged. Null unless exactly one matches. */
  findJudgedTurn(result: EvaluationResult): Turn | null {
    const location = this.locateAnswer(getJudgedAnswer(result));
    return (location && this.turns[location.index]) ?? null;
  }

  /** The linked results that are placed on a turn, oldest first. */
  async loadTurnResults({ index }: Turn): Promise<readonly EvaluationResult[]> {
    return (await (this.#resultsByTurn ??= this.#groupResultsByTurn())).get(index) ?? [];
  }

  async #groupResultsByTurn() {
    const results = await this.#project.loaders.evaluations.ofTestCase(this.testCase, EVERYTHING);
    return Map.groupBy(results, (result) => this.findJudgedTurn(result)?.index);
  }
}
