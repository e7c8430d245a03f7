import { pluralize } from '../../format.ts';
import { limitItems, truncate, type ListItem, type TitledList } from '../report/text.ts';
import type { JourneyReport } from '../review/details.ts';
import type { FailureGroup, Scenario } from '../review/scenarios.ts';

const MAX_GROUPS = 5;
const MAX_NAME_LENGTH = 80;
const MAX_REASON_LENGTH = 320;

/** Beyond this many releases the history is a sample, so a count of consecutive failures is a lower bound. */
const CONSECUTIVE_HISTORY_LENGTH = 12;

function describeHistory({ earlierPassRate, failingReleaseCount, failingSince }: Scenario): string {
  const bound = failingReleaseCount > CONSECUTIVE_HISTORY_LENGTH ? 'at least ' : '';
  const duration =
    failingReleaseCount > 1 && failingSince
      ? `failing for ${bound}${failingReleaseCount} releases, since ${truncate(failingSince, MAX_NAME_LENGTH)}`
      : 'new in this release';
  if (typeof earlierPassRate?.rate !== 'number') return duration;
  return `${duration}; passed ${earlierPassRate.passed} of ${earlierPassRate.passed + earlierPassRate.failed} before`;
}

/** Omits the metric's name from the reason, since the group's title has it. */
function toScenarioItem(scenario: Scenario, metricName: string | null): ListItem {
  const prefix = `${metricName ?? ''}: `;
  const reason = scenario.reason?.startsWith(prefix) ? scenario.reason.slice(prefix.length) : scenario.reason;
  const heading = `${truncate(scenario.name, MAX_NAME_LENGTH)} (${describeHistory(scenario)})`;
  return { text: reason ? `${heading} — ${truncate(reason, MAX_REASON_LENGTH)}` : heading };
}

function toGroupItem({ metricName, state, scenarios: { nodes, totalCount } }: FailureGroup): ListItem {
  const metric = metricName === null ? 'No failed metric' : truncate(metricName, MAX_NAME_LENGTH);
  const step = state ? ` at ${truncate(state.name?.trim() || state.id, MAX_NAME_LENGTH)}` : '';
  const items = nodes.map((scenario) => toScenarioItem(scenario, metricName));
  return {
    text: `${metric}${step}: ${pluralize(totalCount, 'scenario')}`,
    children: limitItems(items, items.length, 'scenario', totalCount),
  };
}

/**
 * Lists the newly failing scenarios by metric and step. Groups with the most stable scenarios come first, so that a
 * large group of flaky ones cannot displace them.
 */
export function listNewlyFailing({ newlyFailing, failureGroups }: JourneyReport): TitledList {
  const mostStableIds = newlyFailing?.nodes.map(({ testCaseId }) => testCaseId) ?? [];
  function getStabilityRank({ scenarios }: FailureGroup): number {
    const index = mostStableIds.indexOf(scenarios.nodes[0]?.testCaseId);
    return index < 0 ? mostStableIds.length : index;
  }
  const groups = (failureGroups ?? []).toSorted((a, b) => getStabilityRank(a) - getStabilityRank(b));
  return {
    title: `Newly failing scenarios (${newlyFailing?.totalCount ?? 0})`,
    items: limitItems(groups.map(toGroupItem), MAX_GROUPS, 'group'),
  };
}
