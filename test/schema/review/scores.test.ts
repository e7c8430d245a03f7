import { describe, expect, it } from 'vitest';
import { createCases, repeat, startReleases, type Case } from './releases.ts';

/** Thirty test cases whose scores of `Tone` are spread around `meanScore`. */
const createScored = (
  meanScore: number,
  { threshold = 0.5, direction = 1, ...fields } = {},
  changes: Case = {},
) =>
  createCases(30, (index) => {
    const score = meanScore + ((index % 3) - 1) / 50;
    return {
      metrics: { Tone: { score, threshold, success: direction * (score - threshold) >= 0, ...fields } },
      ...changes,
    };
  });

const listMessages = ({ findings }) =>
  findings.filter(({ kind }) => kind !== 'NOT_LINKED').map(({ blocking, message }) => [blocking, message]);

describe('scores that stay on the passing side of the threshold', () => {
  it('hold the release when they fall, and time and cost are listed', async () => {
    const worse = createScored(0.62, { evaluationCost: 0.03 }, { completionTime: 30 });
    const { review, listDecisions } = await startReleases([
      createScored(0.92, { evaluationCost: 0.01 }),
      ...repeat(7, worse),
    ]);

    expect(listMessages(await review('candidate: { identifier: "v2" }'))).toEqual([
      [true, `The mean score of Confident's metric "Tone" fell from 0.92 to 0.62.`],
      [false, 'The median conversation time rose from 10 s to 30 s.'],
      [false, "The median judges' cost for a test case rose from $0.01 to $0.03."],
    ]);
    expect(await listDecisions(['v8'])).toEqual(['HOLD']);
  });

  it.for([
    ['fall by under a tenth', 0.92, 0.85, 1, 'PASS'],
    ['rise', 0.62, 0.92, 1, 'PASS'],
    ['rise where lower is better', 0.1, 0.4, -1, 'HOLD'],
    ['fall where lower is better', 0.4, 0.1, -1, 'PASS'],
  ] as const)('when they %s', async ([, before, after, direction, decision]) => {
    const { review } = await startReleases([
      createScored(before, { direction }),
      createScored(after, { direction }),
    ]);

    expect((await review()).decision).toBe(decision);
  });

  it.for([0, 1])(
    'of a Patronus criterion block only if a failure shows the direction (%i)',
    async (failureCount) => {
      const createRelease = (score) =>
        createCases(30, (index) => ({
          criteria: { helpful: index >= failureCount },
          result: { score_raw: index < failureCount ? 1 : score },
        }));
      const { review } = await startReleases([createRelease(4.8), createRelease(3.5)]);

      expect((await review()).findings).toMatchObject([{ kind: 'SCORE_FELL', blocking: failureCount > 0 }]);
    },
  );
});

describe("a change of Confident's judge", () => {
  const strict = createScored(0.84, { threshold: 0.8 });

  it('does not pass a release by lowering the threshold, on later nights either', async () => {
    const { review, queryJourneyReview } = await startReleases([
      strict,
      strict,
      ...repeat(3, createScored(0.76, { threshold: 0.3 })),
    ]);

    expect(listMessages(await review())).toEqual(
      expect.arrayContaining([
        [
          true,
          `Confident's metric "Tone" fell from 30 of 30 to 0 of 30 in this journey, since release "v3".`,
        ],
        [
          false,
          `Confident's metric "Tone" changed its threshold from 0.8 to 0.3, and is compared at its earlier threshold of 0.8.`,
        ],
      ]),
    );
    expect(await queryJourneyReview('changedSettings { name baseline candidate }')).toEqual({
      changedSettings: [{ name: 'threshold.Tone', baseline: ['0.8'], candidate: ['0.3'] }],
    });
    expect(listMessages(await review('policy: { accept: [{ release: "v3" }] }'))).toEqual([]);
  });

  it.for([
    ['threshold from 0.8 to 0.3', { threshold: 0.3 }],
    ['threshold from 0.8 to 0.9', { threshold: 0.9 }],
    ['evaluator from "large" to "mini"', { threshold: 0.8, evaluationModel: 'mini' }],
  ] as const)('passes equal scores, and names the changed %s', async ([change, fields]) => {
    const { review } = await startReleases([
      createScored(0.84, { threshold: 0.8, evaluationModel: 'large' }),
      createScored(0.84, { evaluationModel: 'large', ...fields }),
    ]);

    expect(listMessages(await review())).toEqual([[false, expect.stringContaining(`changed its ${change}`)]]);
  });
});
