import type { ArgBuilder, FieldRef } from '@pothos/core';
import { isBroken, sortBrokenFirst, type ScenarioRecord } from '../../analytics/review/scenarios.ts';
import type { InJourney } from '../../domain/conformance-summary.ts';
import type { Journey } from '../../domain/journey.ts';
import type { Release } from '../../domain/release.ts';
import { createInputError } from '../../errors.ts';
import type { TestCase } from '../../vendors/confident/wire.ts';
import { validateBeforeExecution, toOptionalId } from '../arguments.ts';
import { builder, nullable, type Types } from '../builder.ts';
import { VendorEnum } from '../evaluation/metric-result.ts';
import { PassRateRef } from '../evaluation/pass-rate.ts';
import { JourneyReleaseRef, TestCaseRef } from '../refs.ts';
import {
  createKeyFields,
  createScenarioConnection,
  getScenarioPage,
  createPageArguments,
} from './scenario-connection.ts';

type Fields<Parent> = PothosSchemaTypes.ObjectFieldBuilder<Types, Parent>;

const DEFAULT_RUN_COUNT = 10;
const MAX_RUN_COUNT = 100;

function toRunCount(runs?: number | null): number {
  const count = runs ?? DEFAULT_RUN_COUNT;
  if (count >= 1 && count <= MAX_RUN_COUNT) return count;
  throw createInputError('runs', `must be from 1 to ${MAX_RUN_COUNT}`);
}

const createRunsArgument = (arg: ArgBuilder<Types>, description: string) =>
  arg.int({
    defaultValue: DEFAULT_RUN_COUNT,
    description: `${description}, from 1 to ${MAX_RUN_COUNT}.`,
    ...validateBeforeExecution(toRunCount),
  });

const ScenarioOrderEnum = builder.enumType('ScenarioOrder', {
  description: 'How to order scenarios.',
  values: {
    FLIPS: { description: 'The most flips first, then the worst pass rate.' },
    BROKEN_FIRST: {
      description:
        'Those that fail now after passing, with the failures least likely by chance first. The rest follow as in `FLIPS`.',
    },
  },
});

const VerdictRef = builder
  .objectRef<ScenarioRecord<TestCase>['verdicts'][number] & { release: Release }>('ScenarioVerdict')
  .implement({
    description: "A scenario's outcome in one release.",
    fields: (t) => ({
      release: t.expose('release', { type: JourneyReleaseRef, description: 'The release.' }),
      passed: t.exposeBoolean(
        'passed',
        nullable('False if any of its test cases failed. Null if none has a verdict.'),
      ),
      testCase: t.expose('testCase', {
        type: TestCaseRef,
        ...nullable('A test case with that outcome. Null if the release does not have the scenario.'),
      }),
    }),
  });

const RecordRef = builder
  .objectRef<InJourney<ScenarioRecord<TestCase> & { releases: Release[] }>>('JourneyScenario')
  .implement({
    description: "The test cases with one name and intended path, over a journey's recent releases.",
    fields: (t) => ({
      ...createKeyFields(t),
      passRate: t.expose('passRate', {
        type: PassRateRef,
        description: 'Of its test cases.',
      }),
      flips: t.exposeInt('flips', {
        description:
          'How often its outcome changed from one release to the next, leaving out releases where it has none.',
      }),
      failingReleaseCount: t.exposeInt('failingReleaseCount', {
        description: 'In how many releases in a row it has failed, up to the newest one with a verdict.',
      }),
      isBroken: t.boolean({
        description:
          "Whether those failures have a probability under 5% at its earlier failure rate. It describes one scenario, and is not the review's test.",
        resolve: isBroken,
      }),
      verdicts: t.field({
        type: [VerdictRef],
        description: 'One for each release that was read, newest first.',
        resolve: ({ releases, verdicts }) =>
          releases.map((release, index) => ({ release, passed: null, ...verdicts[index] })),
      }),
      testCases: t.expose('testCases', {
        type: [TestCaseRef],
        description: 'Its test cases, newest release first.',
      }),
    }),
  });

const RecordConnectionRef = createScenarioConnection(RecordRef, 'A page of scenarios.');

export const defineScenariosField = (t: Fields<Journey>): FieldRef<Types> =>
  t.field({
    type: RecordConnectionRef,
    ...nullable('The scenarios of recent releases, to tell the broken ones from the flaky ones.'),
    args: {
      runs: createRunsArgument(t.arg, 'How many finished mainline releases to read'),
      containingRunId: t.arg.id({
        description:
          "Ends at the release that contains this run, in place of the mainline's newest. An identifier works too.",
      }),
      vendor: t.arg({
        type: VendorEnum,
        description:
          'Counts only the verdicts of this vendor. By default, a test case fails if either vendor fails it. `CONFIDENT` does not call Patronus.',
      }),
      minFlips: t.arg.int({
        defaultValue: 0,
        description: 'Selects the scenarios with at least this many flips.',
      }),
      orderBy: t.arg({ type: ScenarioOrderEnum, defaultValue: 'FLIPS', description: 'Their order.' }),
      ...createPageArguments(t.arg),
    },
    async resolve(journey, { runs, containingRunId, vendor, minFlips, orderBy, ...page }, context) {
      const { releases, records } = await journey.scenarios.listRecords({
        releaseCount: toRunCount(runs),
        lastRunId: toOptionalId('containingRunId', containingRunId),
        vendor: vendor ?? undefined,
      });
      const matches = records.filter(({ flips }) => flips >= (minFlips ?? 0));
      const ordered = orderBy === 'BROKEN_FIRST' ? sortBrokenFirst(matches) : matches;
      const scenarios = ordered.map((record) => ({ ...record, releases }));
      return getScenarioPage(journey.id, scenarios, page, context);
    },
  });

export const defineHistoryField = (t: Fields<TestCase>): FieldRef<Types> =>
  t.field({
    type: [TestCaseRef],
    ...nullable(
      "The test cases with the same name and intended path in the mainline releases before this one's, newest first.",
    ),
    args: { runs: createRunsArgument(t.arg, 'How many releases to go back') },
    resolve: (testCase, { runs }, { project }) =>
      project.getJourney(testCase.journeyId).scenarios.listEarlier(testCase, toRunCount(runs)),
  });
