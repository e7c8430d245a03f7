// What people ask of an old account. Each gateway has its own way to ask, and both must give the account's answer.
const DAY_MS = 86_400_000;

export const ACCOUNT = { journeys: 10, days: 365, productionPerDay: 5_000 };

const runsOf = (account, journeyId, count) =>
  account.testRuns
    .filter(({ id }) => id.startsWith(`run-${journeyId.slice(1)}-`))
    .slice(-count)
    .reverse();

function tally(verdicts) {
  const failed = verdicts.filter((each) => !each).length;
  return { passed: verdicts.length - failed, failed };
}

const byConfident = (testCases) => tally(testCases.map(({ success }) => success));
const byPatronus = (testCases) =>
  tally(testCases.map(({ evaluations }) => evaluations.every(({ pass }) => pass)));

/** The peer is told when each run began. */
const peerRuns = (journeyId, runs, fields) =>
  `testCases(journeyId: "${journeyId}", start: "${runs.at(-1).createdAt}", end: "2999-01-01T00:00:00Z") { testRunId ${fields} }`;
const perRun = (testCases, runs, count) =>
  runs.map(({ id }) => count(testCases.filter(({ testRunId }) => testRunId === id)));
const perJourney = (account, ask) => account.journeys.map(({ id }) => `${id}: ${ask(id)}`).join(' ');

const RATE = 'passRate { passed failed }';
const JUDGED = 'success evaluations { pass }';

/** One result arrives late, and one is dated a month back. Both fail a test case of the newest run that had passed. */
export function addLateResults(account) {
  const passing = account
    .getTestCases(runsOf(account, 'j0', 1)[0].id)
    .filter(({ testCaseId }) => account.getResults(testCaseId).every(({ pass }) => pass));
  const created_at = new Date(Date.now() - 30 * DAY_MS).toISOString();
  account.addResult({ testCaseId: passing[0].testCaseId, pass: false });
  account.addResult({ testCaseId: passing[1].testCaseId, pass: false, created_at });
}

const newestRun = {
  expected(account) {
    const runs = runsOf(account, 'j0', 2);
    return [
      ...runs.map(({ id }) => account.countConfidentVerdicts(id)),
      account.countPatronusVerdicts(runs[0].id),
    ];
  },
  evalgraph: () => [
    `{ journey(id: "j0") { compare { verdict candidate { ${RATE} } baseline { ${RATE} } } testRun { evaluationSummary { ${RATE} } } } }`,
    ({ journey: { compare, testRun } }) =>
      [compare.candidate, compare.baseline, testRun.evaluationSummary].map(({ passRate }) => passRate),
  ],
  peer(account) {
    const runs = runsOf(account, 'j0', 2);
    return [
      `{ both: ${peerRuns('j0', runs, 'success')} newest: ${peerRuns('j0', runs.slice(0, 1), JUDGED)} }`,
      ({ both, newest }) => [...perRun(both, runs, byConfident), byPatronus(newest)],
    ];
  },
};

const lastTwo = (account, verdicts) =>
  account.journeys.map(({ id }) => runsOf(account, id, 2).map((run) => verdicts(run.id)));
const peerLastTwo = (account, fields, count) => [
  `{ ${perJourney(account, (id) => peerRuns(id, runsOf(account, id, 2), fields))} }`,
  (data) => account.journeys.map(({ id }) => perRun(data[id], runsOf(account, id, 2), count)),
];

const trend = {
  expected: (account) => runsOf(account, 'j0', 30).map(({ id }) => account.countPatronusVerdicts(id)),
  evalgraph: () => [
    `{ journey(id: "j0") { testRuns(first: 30) { evaluationSummary { ${RATE} } } } }`,
    ({ journey }) => journey.testRuns.map(({ evaluationSummary }) => evaluationSummary.passRate),
  ],
  peer(account) {
    const runs = runsOf(account, 'j0', 30);
    return [`{ ${peerRuns('j0', runs, JUDGED)} }`, ({ testCases }) => perRun(testCases, runs, byPatronus)];
  },
};

/** Twelve days of production, which is 60 pages. */
function twelveDays(account) {
  const endMs = Date.parse(account.testRuns.at(-1).createdAt);
  return [endMs - 12 * DAY_MS, endMs].map((ms) => new Date(ms).toISOString());
}

const nanosecondsOf = (text) => BigInt(Date.parse(text)) * 1_000_000n;

/** `again` asks a second time, six seconds later, after two results were added. */
export const questions = {
  'newest-run': { ...newestRun, again: true },
  'newest-run-1500-days': { ...newestRun, shape: { days: 1_500 } },
  'compare-all': {
    expected: (account) => lastTwo(account, (id) => account.countConfidentVerdicts(id)),
    evalgraph: () => [
      `{ journeys { compare { verdict candidate { ${RATE} } baseline { ${RATE} } } } }`,
      ({ journeys }) =>
        journeys.map(({ compare }) => [compare.candidate.passRate, compare.baseline.passRate]),
    ],
    peer: (account) => peerLastTwo(account, 'success', byConfident),
  },
  'way-back': {
    expected(account) {
      const ids = [];
      for (const { row } of account.results.dated({ app: 'simulations' }, true)) {
        if (row.pass === false && ids.push(row.tags.confident_test_case_id) === 20) return ids;
      }
    },
    evalgraph: () => [
      '{ evaluationResults(filter: { app: "simulations", pass: false }, first: 20) { nodes { testCase { id } } } }',
      ({ evaluationResults }) => evaluationResults.nodes.map(({ testCase }) => testCase.id),
    ],
    peer: (account) => [
      `{ newestFailures(app: "simulations", limit: 20) { testCaseId } ${perJourney(account, (id) => peerRuns(id, runsOf(account, id, 1), 'testCaseId'))} }`,
      ({ newestFailures, ...journeys }) => {
        const known = new Set(
          Object.values(journeys)
            .flat()
            .map(({ testCaseId }) => testCaseId),
        );
        return newestFailures.map(({ testCaseId }) => testCaseId).filter((id) => known.has(id));
      },
    ],
  },
  // The peer reads two runs of each journey. The review reads six, to choose its baseline.
  review: {
    expected: (account) =>
      lastTwo(account, (id) => account.countPatronusVerdicts(id)).map(([newest]) => newest),
    evalgraph: () => [
      '{ releaseReview { decision journeys { journey { id } findings { message } candidate { evaluationPassRate { passed failed } } } } }',
      ({ releaseReview: { journeys } }) =>
        journeys
          .toSorted((a, b) => a.journey.id.localeCompare(b.journey.id))
          .map(({ candidate }) => candidate.evaluationPassRate),
    ],
    peer(account) {
      const [query, read] = peerLastTwo(account, JUDGED, byPatronus);
      return [query, (data) => read(data).map(([newest]) => newest)];
    },
  },
  trend: { ...trend, again: true },
  groups: {
    latencyMs: 500,
    expected(account) {
      const [after_datetime, before_datetime] = twelveDays(account).map(nanosecondsOf);
      const rows = [...account.results.dated({ app: 'production', after_datetime, before_datetime }, false)];
      return tally(
        rows.filter(({ time }) => time > after_datetime && time < before_datetime).map(({ row }) => row.pass),
      );
    },
    evalgraph(account) {
      const [after, before] = twelveDays(account);
      return [
        `{ evaluationGroups(groupBy: APP, filter: { app: "production", afterDatetime: "${after}", beforeDatetime: "${before}" }) { ${RATE} } }`,
        ({ evaluationGroups }) => evaluationGroups[0].passRate,
      ];
    },
    peer(account) {
      const [after, before] = twelveDays(account);
      return [
        `{ results(app: "production", after: "${after}", before: "${before}") { pass } }`,
        ({ results }) => tally(results.map(({ pass }) => pass)),
      ];
    },
  },
};
