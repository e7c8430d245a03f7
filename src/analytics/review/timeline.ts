import type { Path } from '../path.ts';
import type { Evidence } from './evidence.ts';
import type { JourneyInput } from './input.ts';
import { listMeasures, type Measure } from './measures.ts';
import type { Policy } from './policy.ts';
import { applyRenames } from './renames.ts';
import { createFailureSeries, stratifyReleases, type Series, type Stratum } from './series.ts';
import { applyCommonThresholds } from './thresholds.ts';

export interface MeasureSeries extends Measure {
  readonly series: Series;
}

export type Timeline = ReturnType<typeof createTimeline>;

/** Aligns `candidate` and the history of `input` by scenario, under common metric names and thresholds. */
export function createTimeline(
  input: JourneyInput,
  candidate: readonly Evidence[],
  { renames = [] }: Policy,
) {
  const acceptedIndex = input.isBaselineNamed ? 0 : input.history.findIndex(({ isAccepted }) => isAccepted);
  const acceptedAge = acceptedIndex < 0 || input.history.length === 0 ? undefined : acceptedIndex + 1;
  const renamed = applyRenames([candidate, ...input.history.map(({ evidence }) => evidence)], renames);
  const { releases, thresholds } = applyCommonThresholds(renamed.releases, acceptedAge ?? Infinity);
  const strata = stratifyReleases(releases);
  return {
    /** The test cases at each age. */
    releases,
    /** The candidate's test cases with the vendors' own verdicts, at the candidate's thresholds. */
    reportedCandidate: renamed.releases[0] ?? [],
    renameMetric: renamed.renameMetric,
    thresholds,
    strata,
    paths: [...new Set(strata.map(({ path }) => path))],
    measures: listMeasures(releases).map((measure): MeasureSeries => ({
      ...measure,
      series: createFailureSeries(strata, measure.getVerdict),
    })),
    /** The age of the newest accepted release, or of the named baseline. */
    acceptedAge,
  };
}

/** Returns the part of `series` on `path`, which must be one of `Timeline.paths`, or all of it. */
export const selectPath = (series: Series, path?: Path) =>
  path ? series.filter(({ stratum }) => stratum.path === path) : series;

export const listCandidateTestCases = (series: readonly { stratum: Stratum }[]) =>
  series.flatMap(({ stratum }) => stratum.lists[0] ?? []);
