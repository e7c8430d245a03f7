import { countDecided, type VerdictCounts } from '../pass-rate.ts';
import type { Path } from '../path.ts';
import type { Evidence, MetricName, Vendor } from './evidence.ts';
import type { FamilyTest } from './multiple-testing.ts';

export const FINDING_KINDS = [
  'PASS_RATE_FELL',
  'FOLLOW_RATE_FELL',
  'METRIC_FELL',
  'NEW_AND_FAILING',
  'VERDICTS_MISSING',
  'TEST_CASES_MISSING',
  'METRIC_MISSING',
  'BELOW_MINIMUM',
  'MARGIN_NOT_MET',
  'RUN_FAILED',
  'RUN_UNFINISHED',
  'NOT_RUN',
  'NO_BASELINE',
  'NOT_LINKED',
  'SCENARIOS_BROKE',
  'FIRST_FAILURE',
  'CRITICAL_FAILED',
  'SCORE_FELL',
  'DURATION_ROSE',
  'COST_ROSE',
  'JUDGE_CHANGED',
  'SCENARIOS_REMOVED',
] as const;

export type FindingKind = (typeof FINDING_KINDS)[number];

/** Identifies a finding within a journey. With no `path`, it is about the whole journey. */
export interface Subject {
  readonly kind: FindingKind;
  readonly path?: Path;
  /** The vendor of `metric`, or of the verdicts if there is no `metric`. */
  readonly vendor?: Vendor;
  readonly metric?: MetricName;
}

export const getSubjectKey = ({ kind, path, vendor, metric }: Subject) =>
  JSON.stringify([kind, path, metric?.vendor ?? vendor, metric?.name]);

/** The output of a rule. Several rules may observe one subject, and the first confirmed observation is reported. */
export interface Observation extends Subject {
  readonly baseline?: VerdictCounts;
  readonly candidate?: VerdictCounts;
  /** The candidate's test cases to read first. */
  readonly testCases?: readonly Evidence[];
  /** The baseline's test cases that the candidate lacks. */
  readonly removedTestCases?: readonly Evidence[];
  /** The number of test cases that became worse. */
  readonly affectedCount?: number;
  /** The age of the release at which it began. */
  readonly sinceAge?: number;
  /** Returns one sentence without its full stop. `location` is "in this journey", or "on" and the path. */
  readonly describe: (location: string) => string;
  /** If defined, the observation is a finding only if the test is significant or `isCertain` is true. */
  readonly test?: FamilyTest;
  readonly isCertain?: boolean;
  /** Whether it never blocks. */
  readonly isInformational?: boolean;
  /** Whether it is relative to earlier releases, so that accepting the candidate clears it. */
  readonly isAcceptable?: boolean;
  /** Whether the candidate is a branch, and the mainline has the same finding. */
  readonly isOnMainline?: boolean;
  /** The number of the attempt that shows it, if the first does not. */
  readonly attempt?: number;
}

const EXEMPTION_SUFFIXES = {
  CHANCE: ', though chance could explain it among so many journeys',
  MAINLINE: ', which the mainline already has',
  ACCEPTED: ', which the policy accepts',
  ALLOWED: '',
};

export interface Finding extends Observation {
  readonly blocking: boolean;
  readonly adjustedPValue?: number;
  /** Why a finding of a blocking kind does not block. */
  readonly exemption?: keyof typeof EXEMPTION_SUFFIXES;
  /** The label of the release at `sinceAge`, unless that is the candidate. */
  readonly sinceLabel?: string;
}

/** Returns an observation that has no statistics. */
export const createNote = (kind: FindingKind, sentence: string, isInformational = false): Observation => ({
  kind,
  isInformational,
  describe: () => sentence,
});

export interface FindingLocation {
  /** The names of the states on the finding's path. */
  stateNames?: readonly string[];
  /** The state with most of the new failures, and whether it also has most of all failures. */
  failingState?: { name: string; hasMostFailures: boolean };
}

export function formatMessage(finding: Finding, { stateNames, failingState }: FindingLocation = {}): string {
  const { path, describe, exemption, sinceLabel, attempt } = finding;
  const route = (stateNames ?? path)?.map(toSingleLine).join(' > ');
  const location = route === undefined ? 'in this journey' : route ? `on ${route}` : 'with no intended path';
  return [
    describe(location),
    attempt && `, in attempt ${attempt}`,
    sinceLabel && `, since release ${quoteName(sinceLabel)}`,
    failingState &&
      `, and most ${failingState.hasMostFailures ? '' : 'new '}failures are at ${toSingleLine(failingState.name)}`,
    exemption && EXEMPTION_SUFFIXES[exemption],
    '.',
  ].join('');
}

/** Names are user input, and may contain line breaks and control characters. */
const toSingleLine = (text: string) => text.replace(/[\s\p{Cc}]+/gu, ' ').trim();

export const quoteName = (text: string) => `"${toSingleLine(text)}"`;

export const formatMetric = ({ vendor, name }: MetricName) =>
  `${vendor === 'CONFIDENT' ? "Confident's metric" : "Patronus's criterion"} ${quoteName(name)}`;

export const formatCounts = (counts: VerdictCounts) => `${counts.passed} of ${countDecided(counts)}`;

export const formatExactPercent = (ratio: number) => `${Number((100 * ratio).toFixed(2))}%`;

/** Rounds to three significant digits. */
export const formatNumber = (value: number) => String(Number(value.toPrecision(3)));
