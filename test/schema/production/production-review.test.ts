import { describe, expect, it } from 'vitest';
import { startGateway } from '../../gateway.ts';
import { createCases, buildDataset } from '../review/releases.ts';
import { createTraffic, failGerman, HALLUCINATION, HOUR_MS, PATRONUS_ONLY } from './traffic.ts';

const END = '2026-12-09T20:00:00.000Z';
const endMs = Date.parse(END);
const COUNTS = '{ passed failed }';
const FINDING = `kind message since segment { key value reference ${COUNTS} current ${COUNTS} }`;
const REVIEW = `status findings { ${FINDING} }`;

const toQuery = (selection = REVIEW, args = '') =>
  `{ productionReview(end: "${END}" ${args}) { ${selection} } }`;

async function startProduction(edit?, settings = PATRONUS_ONLY) {
  const gateway = await startGateway({ dataset: createTraffic({ endMs, edit }), settings });
  const review = async (selection?: string, args?: string) =>
    (await gateway.data(toQuery(selection, args))).productionReview;
  return { ...gateway, review };
}

const countVerdicts = (results) => ({
  passed: results.filter(({ pass }) => pass === true).length,
  failed: results.filter(({ pass }) => pass === false).length,
});

const selectRange = (results, fromMs: number, toMs: number) =>
  results.filter(({ created_at }) => Date.parse(created_at) >= fromMs && Date.parse(created_at) < toMs);

describe('productionReview, with only a Patronus key', () => {
  it('says what fell, for whom and since when', async () => {
    const { review, dataset } = await startProduction(failGerman);
    const { status, findings, criteria } = await review(
      `status findings { ${FINDING} releaseFindings { kind } } criteria { app criteria reference ${COUNTS} current ${COUNTS} }`,
    );
    const since = '2026-12-08T14:00:00.000Z';
    const countSides = (results) => ({
      reference: countVerdicts(selectRange(results, 0, Date.parse(since))),
      current: countVerdicts(selectRange(results, endMs - 24 * HOUR_MS, endMs)),
    });
    expect(status).toBe('ALERT');
    expect(criteria).toEqual([
      { app: 'production', criteria: HALLUCINATION, ...countSides(dataset.results) },
    ]);
    expect(findings).toEqual([
      {
        kind: 'PASS_RATE_FELL',
        message: expect.stringMatching(
          /^"patronus:hallucination" in the app "production" fell from 9\d% to \d\d% since Tuesday 2026-12-08 14:00 UTC, all of it where the tag "lang" is "de" \(9\d% to [12]\d%\)\.$/,
        ),
        since,
        segment: {
          key: 'tag:lang',
          value: 'de',
          ...countSides(dataset.results.filter(({ tags }) => tags.lang === 'de')),
        },
        releaseFindings: null,
      },
    ]);
  });

  it('counts no simulation, experiment or annotation', async () => {
    const others = [
      { tags: { confident_test_case_id: 'case' } },
      { experiment_id: '7' },
      { evaluation_type: 'annotation' },
    ];
    const { review } = await startProduction(
      ({ hoursAgo }) => hoursAgo <= 24 && [{}, ...others.map((fields) => ({ ...fields, passRate: 0 }))],
    );
    expect(await review('status criteria { count }')).toEqual({ status: 'OK', criteria: [{ count: 240 }] });
  });

  it("pages through the segment's failures, newest first", async () => {
    const decoys = [
      { tags: { confident_test_case_id: 'case' } },
      { experiment_id: '7' },
      { app: 'staging' },
      { criteria: 'other' },
    ];
    const { review, dataset } = await startProduction(
      (draft) =>
        failGerman(draft) && [
          failGerman(draft),
          ...decoys.map((fields) => ({ ...fields, passRate: 0, explanation: 'decoy' })),
        ],
    );
    const expectedIds = selectRange(dataset.results, endMs - 30 * HOUR_MS, endMs)
      .filter(({ pass, tags, explanation }) => !pass && tags.lang === 'de' && !explanation)
      .map(({ id }) => id)
      .reverse();
    const ids = [];
    for (let args = '', hasNextPage = true; hasNextPage;) {
      const { findings } = await review(
        `findings { results${args} { nodes { id } pageInfo { hasNextPage endCursor } } }`,
      );
      const { nodes, pageInfo } = findings[0].results;
      ids.push(...nodes.map(({ id }) => id));
      [args, hasNextPage] = [`(after: "${pageInfo.endCursor}")`, pageInfo.hasNextPage];
    }
    expect(expectedIds.length).toBeGreaterThan(40);
    expect(ids).toEqual(expectedIds);
  });

  it('selects one criterion, and searches its failures by segment and text', async () => {
    const explanation = 'Invents a FEE';
    const { review, query, dataset } = await startProduction(
      ({ hoursAgo }) =>
        hoursAgo % 100 === 0 &&
        ['production', 'staging'].map((app) => ({
          app,
          criteria: null,
          metric_name: 'local',
          passRate: 0,
          explanation,
        })),
    );
    const selector = 'criteria: "local", app: "staging"';
    const { criterion, absent, results } = await review(`
      criterion(${selector}) { app } absent: criterion(criteria: "other") { app }
      results(${selector}, segment: { key: "tag:lang", value: "de" }, textContains: " a fee ") { nodes { id } }`);
    const expected = dataset.results.filter(({ app, tags }) => app === 'staging' && tags.lang === 'de');
    expect({ criterion, absent }).toEqual({ criterion: { app: 'staging' }, absent: null });
    expect(expected).toHaveLength(6);
    expect(results.nodes).toEqual(expected.map(({ id }) => ({ id })).reverse());
    expect(
      (await review('results(textContains: "a fee", first: 100) { nodes { id } }')).results.nodes,
    ).toHaveLength(60);
    expect((await query(toQuery('criterion(criteria: "local") { app }'))).errors[0].message).toContain(
      'app is required',
    );
  });

  it('compares a new model with the reference, and lists only its failures', async () => {
    const { review } = await startProduction(({ hoursAgo, lang }) =>
      hoursAgo <= 20 && lang === 'fr'
        ? [{ evaluated_model_name: 'stable' }, { evaluated_model_name: 'canary', passRate: 0.2 }]
        : { evaluated_model_name: 'stable' },
    );
    const { findings } = await review(
      `findings { ${FINDING} results(first: 100) { nodes { evaluatedModelName } } }`,
    );
    expect(findings).toMatchObject([{ segment: { key: 'model', value: 'canary', reference: null } }]);
    expect(findings[0].message).toMatch(/all of it where the model is "canary" \(new, at \d+%\)\.$/);
    expect(findings[0].results.nodes).toEqual(
      Array(findings[0].segment.current.failed).fill({ evaluatedModelName: 'canary' }),
    );
  });

  it('says when a fall came with a new revision of the judge', async () => {
    const { review } = await startProduction(({ hoursAgo }) =>
      hoursAgo <= 30
        ? { criteria: `${HALLUCINATION}:2`, criteria_revision: 2, passRate: 0.6 }
        : { criteria_revision: 1 },
    );
    const { findings } = await review();
    expect(findings).toMatchObject([{ segment: { key: 'revision', value: '2' } }]);
    expect(findings[0].message).toContain('It came with revision 2 of the judge');
  });

  it('reports scores that fell on their own scale, with no verdicts', async () => {
    const { review } = await startProduction(({ hoursAgo, lang }) => ({
      pass: null,
      score_raw: (lang === 'en' ? 9 : 7) - (hoursAgo <= 24 ? 3 : 0),
    }));
    expect((await review()).findings).toMatchObject([
      {
        kind: 'SCORE_FELL',
        segment: null,
        message: expect.stringContaining('averaging 8.2 before and 5.2 now'),
      },
    ]);
  });

  it('does not compare the scores of different evaluators', async () => {
    const { review } = await startProduction(({ hoursAgo }) =>
      hoursAgo <= 24 ? { evaluator_id: 'new' } : { score_raw: 90 },
    );
    expect((await review()).status).toBe('OK');
  });

  it('reports a judge that went silent, even if it was the only one', async () => {
    const { review } = await startProduction(({ hoursAgo }) => hoursAgo <= 22 && []);
    expect(await review('status findings { kind message }')).toEqual({
      status: 'ALERT',
      findings: [
        {
          kind: 'RESULTS_MISSING',
          message: `Results of "${HALLUCINATION}" in the app "production" are missing since Tuesday 2026-12-08 22:00 UTC: 20 results, where these hours usually bring 240.`,
        },
      ],
    });
  });

  it('reports a judge whose results no longer have a verdict or a score', async () => {
    const { review } = await startProduction(({ hoursAgo }) => [
      { criteria: 'tone' },
      hoursAgo <= 22 ? { pass: null, score_raw: null } : {},
    ]);
    expect(await review('status findings { message }')).toEqual({
      status: 'ALERT',
      findings: [
        {
          message: `Results of "${HALLUCINATION}" in the app "production" are missing since Tuesday 2026-12-08 22:00 UTC: 20 results, where these hours usually bring 240. Another 220 results had no verdict or score.`,
        },
      ],
    });
  });

  it('ignores the results after `end`, even once they are stored', async () => {
    const { review, data } = await startProduction(failGerman);
    const getStatus = async (end: string) =>
      (await data(`{ productionReview(end: "${end}") { status } }`)).productionReview.status;
    expect((await review()).status).toBe('ALERT');
    expect(await getStatus('2026-12-08T15:00:00+01:00')).toBe('OK');
    expect(await getStatus('1970-01-02T00:00:00Z')).toBe('NO_DATA');
  });

  it.for([
    [25, false, 'OK'],
    [50, false, 'OK'],
    [72, true, 'ALERT'],
  ] as const)('reviews an account that is %i hours old', async ([ageHours, hasFall, status]) => {
    const { review } = await startProduction(({ hoursAgo }) =>
      hoursAgo > ageHours ? [] : hasFall && hoursAgo <= 24 && { passRate: 0.6 },
    );
    expect((await review()).status).toBe(status);
  });

  it.for([
    ['no results', () => []],
    ['no reference', ({ hoursAgo }) => hoursAgo > 24 && []],
    ['no verdict and no score', () => ({ pass: null, score_raw: null })],
  ])('is NO_DATA with %s', async ([, edit]) => {
    expect(await (await startProduction(edit)).review()).toEqual({ status: 'NO_DATA', findings: [] });
  });

  it('applies filter, hours and referenceDays', async () => {
    const { review } = await startProduction(failGerman);
    const args = 'filter: { tags: [{ key: "lang", value: "fr" }] }, hours: 6, referenceDays: 3';
    expect(await review('status referenceStart start end criteria { count }', args)).toEqual({
      status: 'OK',
      referenceStart: '2026-12-06T14:00:00.000Z',
      start: '2026-12-09T14:00:00.000Z',
      end: END,
      criteria: [{ count: 12 }],
    });
  });

  it('gives each criterion by period and by segment, without tags of over 50 values', async () => {
    const { review, dataset } = await startProduction(({ hoursAgo }) => ({
      tags: { few: `${hoursAgo % 50}`, many: `${hoursAgo % 51}` },
    }));
    const periods = `periods(hours: 100) { start end count passRate ${COUNTS} }`;
    const [criterion] = (await review(`criteria { ${periods} segments { key value ${periods} } }`)).criteria;
    const listPeriods = (results) =>
      [360, 300, 200, 100].map((hoursAgo, index, starts) => {
        const [fromMs, toMs] = [hoursAgo, starts[index + 1] ?? 0].map((hours) => endMs - hours * HOUR_MS);
        const selected = selectRange(results, fromMs, toMs);
        const [start, end] = [fromMs, toMs].map((timeMs) => new Date(timeMs).toISOString());
        return { start, end, count: selected.length, passRate: countVerdicts(selected) };
      });
    expect(criterion.periods).toEqual(listPeriods(dataset.results));
    expect([...new Set(criterion.segments.map(({ key }) => key))]).toEqual(['tag:few', 'tag:lang']);
    expect(criterion.segments.slice(-3)).toEqual(
      ['de', 'en', 'fr'].map((value) => ({
        key: 'tag:lang',
        value,
        periods: listPeriods(dataset.results.filter(({ tags }) => tags.lang === value)),
      })),
    );
  });

  it('is an error, never OK, while Patronus is down', async () => {
    const { query, simulator } = await startProduction();
    simulator.fail({ status: 503 });
    expect(await query(toQuery())).toMatchObject({
      data: { productionReview: null },
      codes: ['VENDOR_UNAVAILABLE'],
    });
  });

  it('rejects invalid arguments before any vendor call', async () => {
    const { query, simulator } = await startProduction(() => []);
    for (const [args, message] of [
      ['hours: 0', 'hours must be from 1 to 168, but is 0.'],
      ['referenceDays: 91', 'referenceDays must be from 1 to 90, but is 91.'],
      ['hours: 72, referenceDays: 2', 'referenceDays must be at least 3'],
      ['end: "2999-01-01T00:00:00Z"', 'end must not be in the future'],
      ['filter: { pass: false }', 'filter.pass would decide the pass rate'],
      [`filter: { afterDatetime: "${END}" }`, 'filter.afterDatetime cannot be used here'],
      ['filter: { experimentId: "7" }', 'filter.experimentId cannot be used here'],
    ]) {
      const { errors, codes } = await query(`{ productionReview(${args}) { status } }`);
      expect(codes).toEqual(['BAD_USER_INPUT']);
      expect(errors[0].message).toContain(message);
    }
    expect(simulator.calls).toEqual([]);
  });
});

describe('releaseFindings', () => {
  const SELECTION = 'status findings { releaseFindings { kind metricName } }';

  function startBothVendors(releases) {
    const [simulations, traffic] = [buildDataset(releases), createTraffic({ endMs, edit: failGerman })];
    const results = [
      ...simulations.results,
      ...traffic.results.map((row) => ({ ...row, id: `2${row.id.slice(1)}` })),
    ];
    return startGateway({ dataset: { ...simulations, results } });
  }

  const createRelease = (pass: boolean) =>
    createCases(30, { criteria: { [HALLUCINATION]: pass, tone: pass } });

  it("has the newest release's findings about the same criterion", async () => {
    const { data } = await startBothVendors([createRelease(true), createRelease(false)]);
    const [{ releaseFindings }] = (await data(toQuery(SELECTION))).productionReview.findings;
    expect(releaseFindings).toContainEqual({ kind: 'METRIC_FELL', metricName: HALLUCINATION });
    expect(releaseFindings.filter(({ metricName }) => metricName !== HALLUCINATION)).toEqual([]);
  });

  it('is empty when there is no release', async () => {
    const { data } = await startBothVendors([]);
    expect((await data(toQuery(SELECTION))).productionReview.findings).toEqual([{ releaseFindings: [] }]);
  });

  it('fails alone when Confident is down', async () => {
    const { query, simulator } = await startBothVendors([createRelease(true)]);
    simulator.fail({ status: 503 }, { vendor: 'confident' });
    expect(await query(toQuery(SELECTION))).toMatchObject({
      data: { productionReview: { status: 'ALERT', findings: [{ releaseFindings: null }] } },
      codes: ['VENDOR_UNAVAILABLE'],
    });
  });
});
