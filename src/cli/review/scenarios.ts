import type { PassRate } from '../report/text.ts';
import { getReleaseLabel, type ReleaseName } from './review.ts';

export const SCENARIOS_FRAGMENT = `fragment Scenarios on ScenarioChangeConnection {
  totalCount
  nodes {
    name
    earlierPassRate { passed failed rate }
    failingReleaseCount
    failingSince { identifier testRuns { testRunId } }
    failure { testCase { id } metricName reason }
  }
}`;

interface ScenarioData {
  name: string;
  earlierPassRate: PassRate | null;
  failingReleaseCount: number;
  failingSince: ReleaseName | null;
  failure: { testCase: { id: string }; metricName: string | null; reason: string | null } | null;
}

export interface ScenarioListData {
  totalCount: number;
  nodes: ScenarioData[];
}

export interface FailureGroupData {
  vendor: string | null;
  metricName: string | null;
  state: { id: string; name: string | null } | null;
  scenarios: ScenarioListData | null;
}

export const toScenarioList = ({ totalCount, nodes }: ScenarioListData) => ({
  totalCount,
  nodes: nodes.map(({ name, failure, earlierPassRate, failingReleaseCount, failingSince }) => ({
    name,
    testCaseId: failure?.testCase.id,
    reason: failure?.metricName
      ? `${failure.metricName}: ${failure.reason ?? 'failed, with no reason given.'}`
      : null,
    earlierPassRate,
    failingReleaseCount,
    failingSince: failingSince && getReleaseLabel(failingSince),
  })),
});

export const toFailureGroup = ({ scenarios, ...group }: FailureGroupData) => ({
  ...group,
  scenarios: toScenarioList(scenarios ?? { totalCount: 0, nodes: [] }),
});

/** The first newly failing scenarios, the most stable first. */
export type ScenarioList = ReturnType<typeof toScenarioList>;

export type Scenario = ScenarioList['nodes'][number];

/** The newly failing scenarios that fail the same metric at the same step. */
export type FailureGroup = ReturnType<typeof toFailureGroup>;
