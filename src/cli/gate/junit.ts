import {
  DECISION_TEST,
  RELEASE_SUITE,
  toJunitXml,
  type JunitSuite,
  type JunitTest,
} from '../report/junit.ts';
import type { ListItem } from '../report/text.ts';
import type { JourneyReport } from '../review/details.ts';
import {
  groupByCause,
  isUnfinished,
  qualifyMetricName,
  type Decision,
  type Finding,
} from '../review/review.ts';
import {
  describeDecision,
  describeMainCause,
  describeReleases,
  getJourneyName,
  listDetails,
  listCounts,
  listSymptoms,
  listTotals,
  POLICY_SUGGESTION_TITLE,
} from './content.ts';
import type { GateReport } from './page-link.ts';

const DECISION_RESULTS = { PASS: undefined, HOLD: 'failure', PENDING: 'skipped' } as const;

const toResult = (decision: Decision | null) => (decision ? DECISION_RESULTS[decision] : 'skipped');

/** Such as "METRIC_FELL: confident:Tone on a > b", which stays the same in the next build. */
function getTestName(finding: Finding): string {
  const { kind, vendor, stateIds } = finding;
  const scope = [
    qualifyMetricName(finding) ?? vendor?.toLowerCase(),
    stateIds && `on ${stateIds.join(' > ')}`,
  ].filter(Boolean);
  return scope.length > 0 ? `${kind}: ${scope.join(' ')}` : kind;
}

const toFindingTest = (finding: Finding, details: ListItem[]): JunitTest => ({
  name: getTestName(finding),
  result: finding.blocking ? 'failure' : isUnfinished(finding) ? 'skipped' : undefined,
  message: finding.message,
  details,
});

/** A symptom keeps its own test, since another finding may be the cause in the next build. */
const toFindingTests = (findings: Finding[]) =>
  groupByCause(findings).flatMap((cause) => [
    toFindingTest(
      cause.finding,
      cause.symptoms.length > 0 ? [{ text: 'It also shows as:', children: listSymptoms(cause) }] : [],
    ),
    ...cause.symptoms.map((symptom) => toFindingTest(symptom, [{ text: `Cause: ${cause.finding.message}` }])),
  ]);

const toCountItems = (counts: [string, string][]) => counts.map((count) => ({ text: count.join(': ') }));

function toJourneySuite(journey: JourneyReport): JunitSuite {
  const decisionTest: JunitTest = {
    name: DECISION_TEST,
    result: toResult(journey.decision),
    message: `${journey.decision ?? 'Not run'} ${describeReleases(journey)}`,
    details: [
      ...groupByCause(journey.findings).map(({ finding }) => ({ text: finding.message })),
      ...toCountItems(listCounts(journey)),
      ...listDetails(journey).map(({ title, items }) => ({ text: `${title}:`, children: items })),
    ],
  };
  return {
    name: `${getJourneyName(journey)} (${journey.journey.id})`,
    tests: [decisionTest, ...toFindingTests(journey.findings)],
  };
}

/** A suite for the release and for each journey, with a test for its decision and one for each finding. */
export function toJunit(report: GateReport): string {
  const mainCause = describeMainCause(report);
  const suggestionLines = report.policySuggestion?.split('\n').map((text) => ({ text }));
  const decisionTest: JunitTest = {
    name: DECISION_TEST,
    result: toResult(report.decision),
    message: `${report.decision} ${describeDecision(report)} ${mainCause ?? ''}`,
    details: [
      ...toCountItems(listTotals(report)),
      ...(report.pageUrl ? [{ text: `Open the review: ${report.pageUrl}` }] : []),
      ...(suggestionLines ? [{ text: `# ${POLICY_SUGGESTION_TITLE}` }, ...suggestionLines] : []),
    ],
  };
  return toJunitXml([
    ...report.journeys.map(toJourneySuite),
    { name: RELEASE_SUITE, tests: [decisionTest, ...toFindingTests(report.findings)] },
  ]);
}
