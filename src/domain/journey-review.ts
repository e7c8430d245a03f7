import type { Vendor } from '../analytics/review/evidence.ts';
import { listMetricChanges, type MetricChange } from '../analytics/review/metric-changes.ts';
import { listJudgeChanges } from '../analytics/review/rules/judges.ts';
import { listScenarioChanges, type ScenarioChange } from '../analytics/review/scenarios.ts';
import { compareSettings, describeDifference, type SettingChange } from '../analytics/review/settings.ts';
import { readable } from '../vendors/unreadable.ts';
import type { JudgedRelease } from './judged-release.ts';
import type { Release } from './release.ts';
import { linkCauses, ReviewFinding } from './review-finding.ts';
import { ReviewedJourney } from './reviewed-journey.ts';
import { ScenarioFailure } from './scenario-failure.ts';

export interface ReviewedScenario extends ScenarioChange {
  readonly source: ReviewedJourney;
}

/** Newly failing scenarios that fail one metric at one state. */
export interface FailureGroup {
  readonly journeyId: string;
  readonly vendor: Vendor;
  readonly metricName: string | undefined;
  readonly stateId: string | undefined;
  readonly scenarios: ReviewedScenario[];
}

const listSideMetrics = async (side?: JudgedRelease) =>
  side ? [...(await side.release.loadConfidentMetrics()), ...(side.patronus?.metrics ?? [])] : [];

/** One journey's part of a review, with the details that explain it. Each is computed on first use. */
export class JourneyReview extends ReviewedJourney {
  readonly findings = linkCauses(this.verdict.findings.map((finding) => new ReviewFinding(finding, this)));
  #settings: ReturnType<typeof compareSettings> | undefined;
  #scenarios: ReviewedScenario[] | undefined;

  get decision() {
    return this.verdict.decision;
  }

  /** Newest first. */
  get history(): Release[] {
    return this.verdict.input.history.map(({ release }) => release);
  }

  /** The releases of the history that are newer than the baseline. */
  get skippedReleases(): Release[] {
    return this.history.slice(0, (this.verdict.baselineAge ?? 1) - 1);
  }

  /** The vendor of the first blocking finding. The follow rate and the runs are Confident's. */
  get heldBy(): Vendor | undefined {
    const finding = this.verdict.findings.find(({ blocking }) => blocking);
    return finding && (finding.metric?.vendor ?? finding.vendor ?? 'CONFIDENT');
  }

  async listMetricChanges(): Promise<MetricChange[]> {
    const [baseline, candidate] = await Promise.all([
      listSideMetrics(this.baseline),
      listSideMetrics(this.candidate),
    ]);
    return listMetricChanges({ baseline, candidate }, this.verdict.timeline.renameMetric);
  }

  get scenarios(): readonly ReviewedScenario[] {
    if (this.#scenarios) return this.#scenarios;
    const { timeline, baselineAge, findings } = this.verdict;
    const [firstAttempts = [], ...history] = timeline.releases;
    // The failures of a later attempt are listed only if that attempt has a finding.
    const retried = findings.flatMap(({ attempt, testCases = [] }) => (attempt ? testCases : []));
    const candidate = [...new Map([...firstAttempts, ...retried].map((item) => [item.id, item])).values()];
    const changes = listScenarioChanges(
      [candidate, ...history],
      baselineAge,
      this.candidate?.status === 'FINISHED',
    );
    return (this.#scenarios = changes.map((change) => ({ ...change, source: this })));
  }

  get uncomparedSettings(): string[] | undefined {
    return this.#compareSettings()?.uncomparedNames;
  }

  /** Returns null if nothing is known of the app's settings and no Confident judge changed. */
  async listChangedSettings(): Promise<SettingChange[] | null> {
    const { evaluations } = this.journey.project.loaders;
    async function fetchSettings(resultId: string) {
      const result = await evaluations.byId.load(BigInt(resultId));
      return {
        systemPrompt: readable(result.evaluated_model_system_prompt ?? null),
        params: readable(result.evaluated_model_params ?? null),
      };
    }
    const differences = this.#compareSettings()?.differences;
    const confidentChanges = listJudgeChanges({
      baseline: this.baselineEvidence,
      candidate: this.verdict.timeline.reportedCandidate,
    })
      .filter(({ metric }) => metric.vendor === 'CONFIDENT')
      .map(({ metric, setting, baseline, candidate }) => ({
        name: `${setting}.${metric.name}`,
        baseline,
        candidate,
      }));
    if (!differences && confidentChanges.length === 0) return null;
    const changes = await Promise.all(
      (differences ?? []).map((item) => describeDifference(item, fetchSettings)),
    );
    return [...changes, ...confidentChanges];
  }

  #compareSettings() {
    if (this.#settings) return this.#settings;
    const { renameMetric } = this.verdict.timeline;
    const [baseline, candidate] = [this.baseline, this.candidate].map((side) => {
      if (!side?.patronus?.linked) return undefined;
      const { getJudgements } = side.patronus;
      return side.release.testCases.map((testCase) => ({
        ...testCase,
        results: getJudgements(testCase).map((result) => ({
          ...result,
          name: renameMetric({ vendor: 'PATRONUS', name: result.name }),
        })),
      }));
    });
    return (this.#settings = baseline && candidate && compareSettings({ baseline, candidate }));
  }

  /** The largest group first. */
  async listFailureGroups(): Promise<FailureGroup[]> {
    const failures = await Promise.all(
      this.scenarios
        .filter(({ change }) => change === 'NEWLY_FAILING')
        .map(async (scenario) => {
          const failure = ScenarioFailure.find(scenario, this);
          const stateId = await failure?.getStateId();
          return {
            scenario,
            vendor: failure?.vendor ?? 'CONFIDENT',
            metricName: failure?.metric?.name,
            stateId,
          };
        }),
    );
    const groups = new Map<string, FailureGroup>();
    for (const { scenario, ...key } of failures) {
      groups
        .getOrInsert(JSON.stringify(key), { ...key, journeyId: this.journey.id, scenarios: [] })
        .scenarios.push(scenario);
    }
    return [...groups.values()].sort((a, b) => b.scenarios.length - a.scenarios.length);
  }
}
