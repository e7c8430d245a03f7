import type {
  ConformanceSummary as Totals,
  Hotspot,
  Transition,
} from '../../analytics/conformance-summary.ts';
import type { ConformanceSummary } from '../../domain/conformance-summary.ts';
import type { TestCase } from '../../vendors/confident/wire.ts';
import { builder, nullable } from '../builder.ts';
import { PassRateRef } from '../evaluation/pass-rate.ts';
import { defineMoveFields, type Move } from '../journey/journey-state.ts';
import { DivergenceRef } from './conformance.ts';
import { definePageArguments, getTestCasePage, TestCaseConnectionRef } from './test-case-connection.ts';

const HotspotRef = builder
  .objectRef<Hotspot<TestCase> & { journeyId: string }>('DivergenceHotspot')
  .implement({
    description: 'One way of straying, with the conversations that strayed so.',
    fields: (t) => ({
      divergence: t.field({
        type: DivergenceRef,
        description: 'Where they left their path, and for what.',
        resolve: ({ divergence, journeyId }) => ({ ...divergence, journeyId }),
      }),
      count: t.int({
        description: 'How many test cases strayed here.',
        resolve: ({ testCases }) => testCases.length,
      }),
      testCases: t.field({
        type: TestCaseConnectionRef,
        ...nullable('Those test cases, ordered by id.'),
        args: definePageArguments(t.arg),
        resolve: ({ testCases }, page, context) => getTestCasePage(testCases, page, context),
      }),
    }),
  });

const TransitionRef = builder.objectRef<Transition & Move>('StateTransition').implement({
  description:
    'A move between two states that was intended, taken or both. Both counts are of test cases, not turns.',
  fields: (t) => ({
    ...defineMoveFields(t),
    intended: t.exposeInt('intended', { description: 'How many had this move on their intended path.' }),
    taken: t.exposeInt('taken', {
      description: 'How many really made it, whether or not they were meant to.',
    }),
  }),
});

export const ConformanceSummaryRef = builder.objectRef<ConformanceSummary>('ConformanceSummary').implement({
  description:
    'How a set of conversations compares with their intended paths. The seven counts add up to the total.',
  fields: (t) => {
    const count = (kind: Exclude<keyof Totals, 'followRate' | 'averageFitness'>, description: string) =>
      t.int({ description, resolve: ({ totals }) => totals[kind] });
    return {
      followed: count('followed', 'How many took their whole path and nothing else.'),
      stoppedEarly: count('stoppedEarly', 'How many ended before the last state.'),
      diverged: count('diverged', 'How many went to another state than the one intended.'),
      overran: count('overran', 'How many went on after the last state.'),
      inProgress: count('inProgress', 'How many are still running, and on their path so far.'),
      interrupted: count('interrupted', 'How many were on their path until an error stopped them.'),
      notRecorded: count('notRecorded', 'How many have no path to compare.'),
      followRate: t.field({
        type: PassRateRef,
        description: 'Those that followed, against those that stopped early, diverged or overran.',
        resolve: ({ totals }) => totals.followRate,
      }),
      averageFitness: t.float({
        ...nullable('The mean `fitness` of those that have one; null when none has.'),
        resolve: ({ totals }) => totals.averageFitness,
      }),
      hotspots: t.field({
        type: [HotspotRef],
        description: 'Where they strayed, most frequent first.',
        resolve: ({ hotspots }) => hotspots,
      }),
      transitions: t.field({
        type: [TransitionRef],
        description: 'Every move that was intended or taken: the data for a flow diagram.',
        resolve: ({ transitions }) => transitions,
      }),
    };
  },
});
