import { describe, expect, it } from 'vitest';
import { HOUR_MS } from '../../../src/analytics/production/window.ts';
import { MONDAY_MS, simulateReview, type Scenario, type Source } from './simulation.ts';

// docs/production.md reports the ratios for TRIAL_SCALE=10. The verbose reporter prints them.
const TRIAL_SCALE = Number(process.env.TRIAL_SCALE ?? 1);
const WEEK_LATER_HOURS = 8 * 24;

type Review = ReturnType<typeof simulateReview>;

const isTarget = ({ criteria }: Source) => criteria === 'hallucination';
const hasLanguage = ({ labels }: Source, language?: string) => !language || labels['tag:lang'] === language;
const addLabels = (source: Source, labels: object) => ({ labels: { ...source.labels, ...labels } });

const decreaseBy =
  (points: number, { language = '', hours = 24, criteria = 'hallucination' } = {}) =>
  (source: Source) =>
    source.criteria === criteria &&
    source.hoursAgo <= hours &&
    hasLanguage(source, language) && { passRate: source.passRate - points / 100 };

const splitOffCanary = (hours: number) => (source: Source) =>
  source.hoursAgo <= hours && [
    { volume: 0.95 * source.volume },
    {
      ...addLabels(source, { model: 'bot-2' }),
      volume: 0.05 * source.volume,
      passRate: isTarget(source) ? 0.4 : source.passRate,
    },
  ];

/** The ratio of `trialCount` seeded reviews for which `predicate` holds. */
async function measureRatio(
  { annotate },
  trialCount: number,
  scenario: Scenario,
  predicate: (review: Review) => unknown,
) {
  const seeds = Array.from({ length: trialCount * TRIAL_SCALE }, (_, seed) => seed);
  const ratio = seeds.filter((seed) => predicate(simulateReview(seed, scenario))).length / seeds.length;
  await annotate(`${(100 * ratio).toFixed(1)}% of ${seeds.length}`);
  return ratio;
}

const isAlert = ({ status }: Review) => status === 'ALERT';

const findTarget = ({ findings }: Review, criteria = 'hallucination') =>
  findings.find(({ traffic }) => traffic.criteria === criteria);

/** Whether the target's pass rate fell, in exactly `segmentValue` or in no one segment, since about `hours` ago. */
const isReported =
  (segmentValue?: string, hours = 24) =>
  (review: Review) => {
    const finding = findTarget(review);
    return (
      finding?.kind === 'PASS_RATE_FELL' &&
      (finding.isConfined ? finding.segments[0]?.value : undefined) === segmentValue &&
      Math.abs((review.endMs - finding.sinceMs) / HOUR_MS - hours) <= 16
    );
  };

describe('healthy traffic', { timeout: 60_000 * TRIAL_SCALE }, () => {
  it('alerts on at most 5% of days', async (context) => {
    expect(await measureRatio(context, 200, {}, isAlert)).toBeLessThanOrEqual(0.05);
  });

  it.for<[string, Scenario]>([
    ['twice the day-to-day noise', { dailyNoise: 0.4 }],
    ['sessions whose 6 results share a verdict', { sessionSize: 6 }],
    ['100 results a day', { resultsPerDay: 100 }],
    ['a current range of one hour', { hours: 1, referenceDays: 7 }],
    ['a current range of three days', { hours: 72, referenceDays: 7 }],
    ['a reference of two days', { referenceDays: 2 }],
    [
      'a new release tag every day',
      {
        edit: (source) => addLabels(source, { 'tag:release': `v${Math.floor((source.hoursAgo + 7) / 24)}` }),
      },
    ],
    [
      '15 times the traffic in a hard segment',
      {
        edit: (source) =>
          hasLanguage(source, 'ja') && {
            passRate: source.passRate - 0.4,
            volume: source.volume * (source.hoursAgo <= 24 ? 15 : 1),
          },
      },
    ],
    [
      '20 times the traffic in a hard combination of two tags',
      {
        edit: (source) =>
          hasLanguage(source, 'ja') &&
          source.labels['tag:channel'] === 'mobile' && {
            passRate: source.passRate - 0.5,
            volume: source.volume * (source.hoursAgo <= 24 ? 20 : 1),
          },
      },
    ],
    [
      'an equally good model that goes from 1% of the traffic to all of it',
      {
        edit: (source) =>
          source.hoursAgo <= 24
            ? addLabels(source, { model: 'bot-2' })
            : [{}, { ...addLabels(source, { model: 'bot-2' }), volume: source.volume / 100 }],
      },
    ],
    [
      'a new tag that reveals a segment which was always hard',
      {
        edit: (source) => ({
          passRate: source.passRate - (hasLanguage(source, 'de') ? 0.3 : 0),
          ...(source.hoursAgo > 50 && { labels: {} }),
        }),
      },
    ],
    [
      'a hard queue that is open only on weekends',
      {
        endMs: MONDAY_MS,
        edit: (source) =>
          source.isWeekend && [{}, { ...addLabels(source, { 'tag:queue': 'on-call' }), passRate: 0.6 }],
      },
    ],
    [
      'a new and stricter criterion',
      {
        edit: (source) =>
          source.hoursAgo <= 20 && isTarget(source) && [{}, { criteria: 'strict', passRate: 0.5 }],
      },
    ],
    [
      'a weekend with a twentieth of the traffic',
      { endMs: MONDAY_MS, edit: (source) => source.isWeekend && { volume: source.volume / 10 } },
    ],
    ['a weekend with no traffic', { endMs: MONDAY_MS, edit: (source) => source.isWeekend && { volume: 0 } }],
    [
      'a decrease that has recovered',
      { edit: (source) => source.hoursAgo > 24 && decreaseBy(30, { hours: 100 })(source) },
    ],
    ['scores that improve', { edit: ({ hoursAgo }) => hoursAgo <= 24 && { scores: [1, 0.4] } }],
  ])('seldom alerts with %s', async ([, scenario], context) => {
    // One alert in ten trials is within chance. A scenario that the review misreads alerts in most.
    expect(await measureRatio(context, 10, scenario, isAlert)).toBeLessThanOrEqual(0.1);
  });
});

describe('a decrease', { timeout: 60_000 * TRIAL_SCALE }, () => {
  describe.for([
    ['on its first day', 24],
    ['a week later', WEEK_LATER_HOURS],
  ] as const)('%s', ([, hours]) => {
    it.for([
      [8, 'all traffic', undefined],
      [30, 'a fifth of the traffic', 'de'],
      [55, 'a twentieth of the traffic', 'ja'],
    ] as const)(
      'of %i points in %s is reported with its segment and start',
      async ([points, , language], context) => {
        const scenario = { edit: decreaseBy(points, { language, hours }) };
        expect(await measureRatio(context, 20, scenario, isReported(language, hours))).toBeGreaterThanOrEqual(
          0.9,
        );
      },
    );
  });

  it('of 8 points in a noisier criterion, at 90%, is usually reported', async (context) => {
    const scenario = { edit: decreaseBy(8, { criteria: 'helpful' }) };
    expect(
      await measureRatio(context, 40, scenario, (review) => findTarget(review, 'helpful')),
    ).toBeGreaterThanOrEqual(0.7);
  });

  it.for<[string, Scenario, (review: Review) => unknown]>([
    ['in a new model', { edit: splitOffCanary(20) }, isReported('bot-2', 20)],
    ['in a model that was new a week ago', { edit: splitOffCanary(170) }, isReported('bot-2', 170)],
    [
      'that began before a short current range',
      // Two hours of the night have too few results to show any decrease.
      { hours: 2, endMs: MONDAY_MS + 15 * HOUR_MS, edit: decreaseBy(30, { hours: 40 }) },
      isReported(undefined, 40),
    ],
    ['against a reference of one day', { referenceDays: 1, edit: decreaseBy(30) }, isReported()],
    [
      'after a worse incident in the reference',
      {
        edit: (source) =>
          decreaseBy(10)(source) || (source.hoursAgo > 100 && decreaseBy(50, { hours: 120 })(source)),
      },
      isReported(),
    ],
    [
      'that a shift to an easier segment hides in the totals',
      {
        edit: (source) => ({
          passRate:
            source.passRate -
            (hasLanguage(source, 'en') ? 0.3 : 0) -
            (source.hoursAgo <= 24 && isTarget(source) ? 0.15 : 0),
          volume: source.volume * (source.hoursAgo <= 24 && hasLanguage(source, 'en') ? 0.1 : 1),
        }),
      },
      (review) => findTarget(review)?.kind === 'PASS_RATE_FELL',
    ],
    [
      'in two segments, naming neither alone',
      {
        edit: (source) =>
          decreaseBy(50, { language: 'de' })(source) || decreaseBy(50, { language: 'ja' })(source),
      },
      (review) =>
        isReported()(review) &&
        findTarget(review)
          .segments.map(({ value }) => value)
          .join() === 'de,ja',
    ],
    [
      "with the judge's new revision",
      {
        edit: (source) =>
          isTarget(source) &&
          source.hoursAgo <= 30 && { ...addLabels(source, { revision: '2' }), passRate: 0.75 },
      },
      (review) => findTarget(review)?.newRevision === '2',
    ],
    [
      'in scores alone',
      { edit: (source) => source.hoursAgo <= 24 && { scores: [0.7, 0.2] } },
      (review) => findTarget(review)?.kind === 'SCORE_FELL',
    ],
    [
      'in scores where higher is worse',
      { edit: (source) => ({ scores: source.hoursAgo <= 24 ? [0.3, 0.9] : [0.1, 0.8] }) },
      (review) => findTarget(review)?.kind === 'SCORE_FELL',
    ],
  ])('is reported %s', async ([, scenario, predicate], context) => {
    expect(await measureRatio(context, 10, scenario, predicate)).toBeGreaterThanOrEqual(0.9);
  });
});

describe('a judge that goes silent', () => {
  it.for([23, 50, 170, 250])('is reported %i hours later, with the hour', (hours) => {
    for (const seed of [1, 2, 3]) {
      const review = simulateReview(seed, {
        edit: (source) => isTarget(source) && source.hoursAgo <= hours && { volume: 0 },
      });
      expect(findTarget(review)).toMatchObject({
        kind: 'RESULTS_MISSING',
        sinceMs: review.endMs - hours * HOUR_MS,
      });
    }
  });

  it.for([
    [0.15, 'RESULTS_MISSING'],
    [0.5, undefined],
  ] as const)('with %f of its volume gives %s', ([ratio, kind]) => {
    const edit = (source: Source) =>
      isTarget(source) && source.hoursAgo <= 24 && { volume: ratio * source.volume };
    expect(findTarget(simulateReview(1, { edit }))?.kind).toBe(kind);
  });
});

it('lists findings by kind, and then by the results affected', () => {
  const changes = {
    hallucination: { volume: 0 },
    helpful: { scores: [0.6, 0.1] },
    'no-pii': { passRate: 0.8 },
    polite: { passRate: 0.5 },
  };
  const { findings } = simulateReview(1, {
    edit: ({ criteria, hoursAgo }) => hoursAgo <= 24 && changes[criteria],
  });
  expect(findings.map(({ kind, traffic }) => `${kind} ${traffic.criteria}`)).toEqual([
    'PASS_RATE_FELL polite',
    'PASS_RATE_FELL no-pii',
    'SCORE_FELL helpful',
    'RESULTS_MISSING hallucination',
  ]);
});
