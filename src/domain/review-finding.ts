import { countDecided, countVerdictsBy } from '../analytics/pass-rate.ts';
import { isSamePath } from '../analytics/path.ts';
import { findCauses } from '../analytics/review/causes.ts';
import type { Evidence } from '../analytics/review/evidence.ts';
import { findFailingState } from '../analytics/review/failing-state.ts';
import { formatMessage, type Finding, type FindingKind } from '../analytics/review/finding.ts';
import { createMetricGetter } from '../analytics/review/measures.ts';
import { listFailures } from '../analytics/review/pairing.ts';
import { ignoreGatewayError } from '../errors.ts';
import { compareText } from '../text-order.ts';
import type { TestCase } from '../vendors/confident/wire.ts';
import { diagnoseLinkFailure } from './link-failure.ts';
import type { Release } from './release.ts';
import type { ReviewedJourney } from './reviewed-journey.ts';

const KINDS_WITH_STATE: readonly FindingKind[] = [
  'METRIC_FELL',
  'SCENARIOS_BROKE',
  'FIRST_FAILURE',
  'CRITICAL_FAILED',
];

/** A finding, with the names, releases and test cases that it refers to. */
export class ReviewFinding {
  readonly finding: Finding;
  /** Undefined for a finding of the whole review. */
  readonly source: ReviewedJourney | undefined;
  readonly symptoms: ReviewFinding[] = [];
  isCause = true;
  readonly #journeys: readonly ReviewedJourney[];
  #failingState: Promise<ReturnType<typeof findFailingState>> | undefined;

  /** `scope` is the finding's journey, or the journeys that a finding of the whole review covers. */
  constructor(finding: Finding, scope: ReviewedJourney | ReviewedJourney[]) {
    this.finding = finding;
    this.source = Array.isArray(scope) ? undefined : scope;
    this.#journeys = [scope].flat();
  }

  /** Ordered by id. */
  get testCases(): TestCase[] {
    return this.#journeys
      .flatMap((journey) => journey.toTestCases(this.finding.testCases ?? []))
      .sort((a, b) => compareText(a.id, b.id));
  }

  get since(): Release | undefined {
    const { sinceAge } = this.finding;
    return sinceAge === undefined
      ? undefined
      : this.#journeys.map((journey) => journey.getRelease(sinceAge)).find(Boolean)?.release;
  }

  /** A finding holds without the names of states, so a vendor error only omits those. */
  async getMessage(): Promise<string> {
    const { kind, path } = this.finding;
    if (kind === 'NOT_LINKED' && !this.source) return this.#describeLinkFailure();
    const state = await this.getFailingState().catch(ignoreGatewayError);
    const graph =
      path || state ? await this.source?.journey.loadGraph().catch(ignoreGatewayError) : undefined;
    const getName = (id: string) => graph?.stateNames.get(id) ?? id;
    return formatMessage(this.finding, {
      stateNames: path?.map(getName),
      failingState: state && { ...state, name: getName(state.stateId) },
    });
  }

  getFailingState() {
    return (this.#failingState ??= this.#findFailingState());
  }

  /** Only Patronus judges single answers, so only its failures have a state. */
  async #findFailingState() {
    const { source, finding } = this;
    const { kind, metric, path, testCases = [], candidate } = finding;
    if (!source || metric?.vendor !== 'PATRONUS' || !KINDS_WITH_STATE.includes(kind)) return undefined;
    const getVerdict = createMetricGetter(metric);
    // For the other kinds, every failure in `testCases` is new or critical.
    const baseline =
      kind === 'METRIC_FELL'
        ? source.baselineEvidence.filter(({ intendedPath }) => !path || isSamePath(intendedPath, path))
        : [];
    const listStates = (failures: readonly Evidence[]) =>
      Promise.all(
        failures.map(async (failure) =>
          (await source.listPatronusFailures(failure, metric)).map(({ stateId }) => stateId),
        ),
      );
    const states = await Promise.all([listStates(testCases), listStates(listFailures(baseline, getVerdict))]);
    const baselineCount = countDecided(countVerdictsBy(baseline, getVerdict));
    return findFailingState(
      ...states,
      candidate && baselineCount > 0 ? countDecided(candidate) / baselineCount : 0,
    );
  }

  async #describeLinkFailure(): Promise<string> {
    const release = this.#journeys.find(({ candidate }) => candidate?.evidence.length)?.candidate?.release;
    const cause =
      release &&
      (await diagnoseLinkFailure(release.journey.project, release.testCases, release.startMs).catch(
        ignoreGatewayError,
      ));
    return `${this.finding.describe('')}: ${cause ?? 'check LINK_TAG and LINK_SCOPE'}.`;
  }
}

/** Adds each symptom among the sorted `findings` to the `symptoms` of its cause, and returns `findings`. */
export function linkCauses(findings: readonly ReviewFinding[]): readonly ReviewFinding[] {
  const causes = findCauses(findings.map(({ finding }) => finding));
  for (const symptom of findings) {
    const cause = findings.find(({ finding }) => finding === causes.get(symptom.finding));
    symptom.isCause = !cause;
    cause?.symptoms.push(symptom);
  }
  return findings;
}
