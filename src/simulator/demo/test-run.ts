import { Random } from '../random.ts';
import type { Submission } from '../patronus/recording.ts';
import { toTurnId, type SimulatedCase } from '../records.ts';
import { generateConversation, interpolate, createPurchase } from './conversation.ts';
import { generateConfidentMetrics, CRITERIA, generatePatronusResult } from './judges.ts';
import {
  RELEASES,
  type JourneyScript,
  type PathScript,
  type Release,
  type Incident,
  type Defect,
} from './script.ts';

/** The records of one test case at both vendors. */
export interface GeneratedCase {
  testCase: SimulatedCase;
  submissions: Submission[];
}

/** The planned outcome of one test case. */
interface CasePlan {
  path: PathScript;
  defect?: Defect;
  incident?: Incident;
}

const CASE_SPACING_MS = 6000;
/** The release from which the bot also tags its results with the journey and the turn. */
const MORE_TAGS_SINCE = RELEASES[3].createdAt;

export function generateTestRun(journey: JourneyScript, release: Release, random: Random): GeneratedCase[] {
  return journey.paths
    .flatMap((path) => planTestCases(path, release))
    .map((plan, index) => generateTestCase(journey, release, plan, index + 1, random));
}

/** Assigns each defect and incident to the same scenarios in every release, as in a real suite. */
function planTestCases(path: PathScript, release: Release): CasePlan[] {
  const reservePlans = (plan: CasePlan, counts: number[]) =>
    Array.from({ length: Math.max(...counts) }, (_, index) =>
      index < (counts[RELEASES.indexOf(release)] ?? 0) ? plan : { path },
    );
  const reservedPlans = [
    ...(path.defects ?? []).flatMap((defect) => reservePlans({ path, defect }, defect.cases)),
    ...Object.entries(path.incidents ?? {}).flatMap(([incident, counts]) =>
      reservePlans({ path, incident: incident as Incident }, counts),
    ),
  ];
  const plans = Array.from({ length: path.goldens }, (_, index) => reservedPlans[index] ?? { path });
  return new Random(path.goldens).shuffle(plans);
}

function generateTestCase(
  journey: JourneyScript,
  release: Release,
  { path, defect, incident }: CasePlan,
  golden: number,
  random: Random,
): GeneratedCase {
  const testCaseId = `${journey.id}-${release.testRunId}-${String(golden).padStart(3, '0')}`;
  const finishedMs = Date.parse(release.createdAt) + (golden + 5) * CASE_SPACING_MS;
  const purchase = createPurchase(golden);

  const conversation = generateConversation(journey, { path, defect, purchase }, random);
  const isInterrupted = incident === 'ERRORED' || incident === 'WAITING';
  const exchanges = isInterrupted ? conversation.exchanges.slice(0, 1) : conversation.exchanges;

  const status = incident && incident !== 'UNLINKED' ? incident : 'COMPLETED';
  const isCompleted = status === 'COMPLETED';
  const metrics = isCompleted ? generateConfidentMetrics(defect, random) : [];

  const testCase: SimulatedCase = {
    testCaseId,
    testRunId: release.testRunId,
    name: `${path.title}: ${purchase.item}, order ${purchase.order}`,
    journeyStateIds: [...path.stateIds],
    journeyPath: exchanges.map(({ stateId }) => stateId),
    status,
    success: isCompleted ? metrics.every(({ success }) => success) : null,
    completionTime: isCompleted ? random.drawDecimal(2 * exchanges.length, 4 * exchanges.length) : null,
    updatedAt: new Date(finishedMs).toISOString(),
    scenario: interpolate(path.scenario, purchase),
    expectedOutcome: path.expectedOutcome,
    userDescription: 'A customer of the shop, who writes briefly and expects a straight answer.',
    additionalMetadata: { order: purchase.order },
    turns: exchanges.flatMap(({ stateId, customer, bot, tool }) => [
      { role: 'user', content: customer },
      {
        role: 'assistant',
        content: bot,
        ...(stateId === path.judgedAt && { retrievalContext: [journey.policy] }),
        ...(tool && { toolsCalled: [tool] }),
      },
    ]),
    metrics,
  };
  if (isInterrupted || incident === 'UNLINKED') return { testCase, submissions: [] };

  const tags = {
    confident_test_case_id: testCaseId,
    release: release.identifier,
    ...(release.createdAt >= MORE_TAGS_SINCE && {
      confident_journey_id: journey.id,
      confident_turn_id: toTurnId(testCaseId, 2 * exchanges.indexOf(conversation.evaluated) + 1),
    }),
  };
  const reply = { exchange: conversation.evaluated, policy: journey.policy, release, defect };
  const submissions = CRITERIA.map((criterion) => ({
    epochUs: finishedMs * 1000 - random.drawInteger(1_000_000, 4_000_000),
    fields: { ...generatePatronusResult(criterion, reply, random), app: 'simulations', tags },
  }));
  return { testCase, submissions };
}
