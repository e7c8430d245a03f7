import {
  countTransitions,
  findHotspots,
  summarizeConformance,
  type ConformanceSummary as Totals,
  type Hotspot,
  type Transition,
} from '../analytics/conformance-summary.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import type { TestCaseSet } from './test-case-set.ts';

/** Adds the journey's id, since state ids are unique only within a journey. */
export type InJourney<Value> = Value & { readonly journeyId: string };

/** How a set of conversations compares with their intended paths. */
export class ConformanceSummary {
  readonly #set: TestCaseSet;
  #totals: Totals | undefined;
  #hotspots: InJourney<Hotspot<TestCase>>[] | undefined;
  #transitions: InJourney<Transition>[] | undefined;

  constructor(set: TestCaseSet) {
    this.#set = set;
  }

  get totals(): Totals {
    const { testCases, journey } = this.#set;
    return (this.#totals ??= summarizeConformance(testCases, journey.project.getConformance));
  }

  get hotspots(): readonly InJourney<Hotspot<TestCase>>[] {
    const { testCases, journey } = this.#set;
    return (this.#hotspots ??= this.#addJourneyId(findHotspots(testCases, journey.project.getConformance)));
  }

  get transitions(): readonly InJourney<Transition>[] {
    return (this.#transitions ??= this.#addJourneyId(countTransitions(this.#set.testCases)));
  }

  #addJourneyId<Value>(values: readonly Value[]): InJourney<Value>[] {
    return values.map((value) => ({ journeyId: this.#set.journey.id, ...value }));
  }
}
