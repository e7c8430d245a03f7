import type { Random } from '../random.ts';
import type { Submission } from '../patronus/recording.ts';
import { generateConversation, createPurchase } from './conversation.ts';
import { CRITERIA, generatePatronusResult } from './judges.ts';
import { RELEASES, type JourneyScript, type Release } from './script.ts';

const HOUR_US = 3_600_000_000;
const LIVE_RESULTS_PER_RELEASE = 30;
const EXPERIMENT_SAMPLES = 20;

/** Conversations of the deployed bot, which belong to no test case. */
export function generateEarlyProductionTraffic(journeys: JourneyScript[], random: Random): Submission[] {
  return RELEASES.flatMap((release) =>
    Array.from({ length: LIVE_RESULTS_PER_RELEASE }, () => {
      const reply = generateReply(random.pick(journeys), release, random.drawInteger(100, 999), random);
      return {
        epochUs: getStartUs(release) + random.drawInteger(HOUR_US, 36 * HOUR_US),
        fields: {
          ...generatePatronusResult(random.pick(CRITERIA), reply, random),
          app: 'production',
          tags: { release: release.identifier, channel: random.pick(['web', 'mobile']) },
        },
      };
    }),
  );
}

/** An offline check of the last two releases, filed under an experiment in place of an app. */
export function generateExperiments(journey: JourneyScript, random: Random): Submission[] {
  return RELEASES.slice(-2).flatMap((release, index) =>
    Array.from({ length: EXPERIMENT_SAMPLES }, (_, sample) => ({
      epochUs: getStartUs(release) - random.drawInteger(HOUR_US, 2 * HOUR_US),
      fields: {
        ...generatePatronusResult(
          'patronus:hallucination',
          generateReply(journey, release, sample, random),
          random,
        ),
        app: null,
        experiment_id: String(101 + index),
        dataset_id: `${journey.id}-questions`,
        dataset_sample_id: sample + 1,
        tags: { release: release.identifier },
      },
    })),
  );
}

/** Generates a reply that has a defect about as often as in the test run of `release`. */
function generateReply(journey: JourneyScript, release: Release, purchaseIndex: number, random: Random) {
  const path = random.pick(journey.paths.filter(({ goldens }) => goldens > 0));
  const defect = path.defects?.find(({ cases }) =>
    random.drawBoolean((cases[RELEASES.indexOf(release)] ?? 0) / path.goldens),
  );
  const { evaluated } = generateConversation(
    journey,
    { path, defect, purchase: createPurchase(purchaseIndex) },
    random,
  );
  return { exchange: evaluated, policy: journey.policy, release, defect };
}

function getStartUs({ createdAt }: Release): number {
  return Date.parse(createdAt) * 1000;
}
