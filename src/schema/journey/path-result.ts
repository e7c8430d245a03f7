import type { FieldRef } from '@pothos/core';
import { sortPathsWorstFirst, type PathResult } from '../../domain/path-result.ts';
import { builder, nullable, type Types } from '../builder.ts';
import { MetricResultRef } from '../evaluation/metric-result.ts';
import { JourneyRef, PathResultRef, TestCaseSetRef } from '../refs.ts';
import { JourneyStateRef, toStates } from './journey-state.ts';

PathResultRef.implement({
  description: 'The test cases that were meant to take one path, whichever way they really went.',
  interfaces: [TestCaseSetRef],
  fields: (t) => ({
    journey: t.field({
      type: JourneyRef,
      description: 'The journey that the path runs through.',
      resolve: ({ journey }) => journey,
    }),
    stateIds: t.exposeIDList('path', { description: "The path's state ids, from the root." }),
    states: t.field({
      type: [JourneyStateRef],
      description: 'The same states, for their names.',
      resolve: ({ journey, path }) => toStates(journey.id, path),
    }),
    metrics: t.field({
      type: [MetricResultRef],
      ...nullable("Confident's metrics on this path, by name. Under a test run they cover that run alone."),
      resolve: (path) => path.loadMetrics(),
    }),
  }),
});

const PathOrderEnum = builder.enumType('PathOrder', {
  description: 'How to order paths.',
  values: {
    PATH: { description: 'By their state ids, so that paths with the same start stand together.' },
    WORST_FIRST: {
      description:
        'By the Wilson lower bound of the share that failed or errored, so that 40 failures in 50 come before 1 in 1.',
    },
  },
});

export const definePathsField = (
  t: PothosSchemaTypes.ObjectFieldBuilder<Types, { paths: readonly PathResult[] }>,
  description: string,
): FieldRef<Types> =>
  t.field({
    type: [PathResultRef],
    description,
    args: {
      orderBy: t.arg({ type: PathOrderEnum, defaultValue: 'PATH', description: 'The order of the paths.' }),
    },
    resolve: ({ paths }, { orderBy }) => (orderBy === 'WORST_FIRST' ? sortPathsWorstFirst(paths) : paths),
  });
