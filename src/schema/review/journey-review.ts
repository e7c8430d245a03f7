import type { MetricChange } from '../../analytics/review/metric-changes.ts';
import type { SettingChange } from '../../analytics/review/settings.ts';
import type { JudgedRelease } from '../../domain/judged-release.ts';
import type { JourneyReview } from '../../domain/journey-review.ts';
import { builder, nullable } from '../builder.ts';
import { MetricResultRef, VendorEnum } from '../evaluation/metric-result.ts';
import { OutcomesRef, PassRateRef } from '../evaluation/pass-rate.ts';
import { defineDiagramField } from '../journey/diagram.ts';
import { JourneyRef, JourneyReleaseRef, TestRunResultRef } from '../refs.ts';
import { FindingRef } from './release-finding.ts';
import { createScenarioChangesField, FailureGroupRef } from './scenario-changes.ts';

export const DecisionEnum = builder.enumType('ReleaseDecision', {
  description: 'Whether to ship.',
  values: {
    PASS: { description: 'Every run has finished, and no finding blocks.' },
    HOLD: { description: 'At least one finding blocks.' },
    PENDING: { description: 'Nothing blocks so far, but a run is still going.' },
  },
});

const SideRef = builder.objectRef<JudgedRelease>('ReleaseSide').implement({
  description: "The totals of one journey's baseline or candidate, over all of its runs.",
  fields: (t) => ({
    release: t.expose('release', { type: JourneyReleaseRef, description: 'The release itself.' }),
    identifier: t.string({
      ...nullable("The label of the release's newest run, if it was given one."),
      resolve: ({ release }) => release.identifier,
    }),
    outcomes: t.field({
      type: OutcomesRef,
      description:
        "Its test cases by Confident's verdict, without errored or undecided ones that were run again.",
      resolve: ({ release }) => release.outcomes,
    }),
    followRate: t.field({
      type: PassRateRef,
      description: 'How many kept to their paths.',
      resolve: ({ release }) => release.conformance.totals.followRate,
    }),
    evaluationPassRate: t.field({
      type: PassRateRef,
      ...nullable(
        "Its test cases by Patronus's verdict, over every criterion. Null when Patronus has no key.",
      ),
      resolve: ({ patronus }) => patronus?.passRate,
    }),
    diagram: defineDiagramField(t, ({ release }) => release),
    linkedShare: t.float({
      ...nullable(
        'The share of its test cases that have a Patronus result, from 0 to 1. Null when Patronus has no key.',
      ),
      resolve: ({ patronus, release }) => patronus && patronus.linked / Math.max(release.testCases.length, 1),
    }),
  }),
});

const MetricChangeRef = builder.objectRef<MetricChange>('MetricChange').implement({
  description: 'One metric or criterion on both sides.',
  fields: (t) => ({
    baseline: t.expose('baseline', { type: MetricResultRef, ...nullable('Null when it is new.') }),
    candidate: t.expose('candidate', { type: MetricResultRef, ...nullable('Null when it is gone.') }),
  }),
});

const SettingChangeRef = builder.objectRef<SettingChange>('SettingChange').implement({
  description:
    'A setting of the app or of a judge that differs between the sides. A credential appears as `[secret 1]`.',
  fields: (t) => ({
    name: t.exposeString('name', {
      description:
        '`model`, `provider`, `systemPrompt`, `params.<key>`, `evaluator.<metric or criterion>` or `threshold.<metric>`.',
    }),
    baseline: t.exposeStringList('baseline', {
      description: 'Its values in the baseline. Empty if it is new.',
    }),
    candidate: t.exposeStringList('candidate', {
      description: 'Its values in the candidate. Empty if it is gone.',
    }),
  }),
});

export const JourneyReviewRef = builder.objectRef<JourneyReview>('JourneyReview').implement({
  description: "One journey's part of a review.",
  fields: (t) => {
    const createRunsField = (side: 'baseline' | 'candidate') =>
      t.field({
        type: [TestRunResultRef],
        description: `The runs pooled in the ${side}, newest first.`,
        resolve: (review) => review[side]?.release.runs ?? [],
      });
    return {
      journey: t.expose('journey', { type: JourneyRef, description: 'The journey itself.' }),
      decision: t.expose('decision', {
        type: DecisionEnum,
        ...nullable('Null for a journey that was not run.'),
      }),
      findings: t.expose('findings', {
        type: [FindingRef],
        description:
          'Blocking ones first, then by the test cases affected. A path or metric comes before the journey that it explains.',
      }),
      candidate: t.expose('candidate', {
        type: SideRef,
        ...nullable('The release in question, if there is one.'),
      }),
      baseline: t.expose('baseline', {
        type: SideRef,
        ...nullable('The release that it was compared with, if there is one.'),
      }),
      url: t.string({
        ...nullable("The journey's page at Confident. Null when there is no candidate."),
        resolve: ({ candidate }) => candidate?.release.url,
      }),
      candidateRuns: createRunsField('candidate'),
      baselineRuns: createRunsField('baseline'),
      skippedRuns: t.field({
        type: [TestRunResultRef],
        description:
          'The runs of the releases in `history` that are newer than the baseline: they have a fall, are incomplete, or are unusually large. Newest first.',
        resolve: ({ skippedReleases }) => skippedReleases.flatMap(({ runs }) => runs),
      }),
      history: t.expose('history', {
        type: [JourneyReleaseRef],
        description: 'The earlier releases that served as evidence, the baseline among them. Newest first.',
      }),
      heldBy: t.expose('heldBy', {
        type: VendorEnum,
        ...nullable(
          "The vendor behind the first blocking finding, for a diagram's `shadeBy`. Null if none blocks.",
        ),
      }),
      metrics: t.field({
        type: [MetricChangeRef],
        description: "Every metric and criterion of either side, Confident's first.",
        resolve: (review) => review.listMetricChanges(),
      }),
      scenarios: createScenarioChangesField(t),
      failureGroups: t.field({
        type: [FailureGroupRef],
        ...nullable('The newly failing scenarios by metric and step, the largest group first.'),
        resolve: (review) => review.listFailureGroups(),
      }),
      changedSettings: t.field({
        type: [SettingChangeRef],
        ...nullable(
          "What differs between the sides, by their linked Patronus results and Confident's metrics. Null when a side has no Patronus result and no Confident judge changed.",
        ),
        resolve: (review) => review.listChangedSettings(),
      }),
      uncomparedSettings: t.exposeStringList(
        'uncomparedSettings',
        nullable(
          'The names of the settings that may have changed, but vary by test case, as a templated prompt does. Null when a side has no Patronus result.',
        ),
      ),
    };
  },
});
