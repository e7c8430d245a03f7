import { toId, toWindow, WindowInput } from '../arguments.ts';
import { builder, nullable } from '../builder.ts';
import { MetricResultRef } from '../evaluation/metric-result.ts';
import { JourneyRef, JourneyResultsRef, TestCaseSetRef, TestRunResultRef } from '../refs.ts';
import { CoverageRef } from './coverage.ts';
import { defineDiagramField } from './diagram.ts';
import { definePathsField } from './path-result.ts';

JourneyResultsRef.implement({
  description: "A journey's test cases from every run in a window. One vendor call gives them all.",
  interfaces: [TestCaseSetRef],
  fields: (t) => ({
    journey: t.field({
      type: JourneyRef,
      description: 'The journey that was tested.',
      resolve: ({ journey }) => journey,
    }),
    url: t.string({ ...nullable("The journey's page at Confident."), resolve: ({ report }) => report.link }),
    fetchedAt: t.field({
      type: 'DateTime',
      description: 'When Confident gave this answer, which is earlier than now if it came from the cache.',
      resolve: ({ report }) => new Date(report.fetchedAt).toISOString(),
    }),
    endpointDeprecated: t.boolean({
      description: 'True once Confident has marked the endpoint behind this answer for removal.',
      resolve: ({ report }) => report.deprecated,
    }),
    paths: definePathsField(t, 'One for every intended path that a test case or a metric names.'),
    metrics: t.field({
      type: [MetricResultRef],
      description:
        "Confident's metrics pooled over the paths, by name. Scores are weighted by passed + failed.",
      resolve: ({ metrics }) => metrics,
    }),
    testRuns: t.field({
      type: [TestRunResultRef],
      ...nullable('The same test cases split by run, newest first.'),
      resolve: (results) => results.listRuns(),
    }),
    coverage: t.field({
      type: CoverageRef,
      ...nullable('Paths never tested and edges never taken.'),
      resolve: (results) => results.loadCoverage(),
    }),
    diagram: defineDiagramField(t, (set) => set),
  }),
});

builder.subscriptionType({
  description: 'Live answers, over server-sent events.',
  fields: (t) => ({
    journeyResults: t.field({
      type: JourneyResultsRef,
      ...nullable(
        "A journey's results now, and again whenever they change: its test cases, or the run statuses and Patronus results that the subscription reads. An outage gives one event with an error, and the stream goes on.",
      ),
      args: {
        journeyId: t.arg.id({ required: true, description: "Confident's id for the journey." }),
        window: t.arg({ type: WindowInput, description: 'Leave it out for all time.' }),
      },
      subscribe: (_root, { journeyId, window }, { watch }) =>
        watch({ journeyId: toId('journeyId', journeyId), window: toWindow('window', window) }),
      resolve(update, _args, context) {
        if (update instanceof Error) throw update;
        context.journeys.reports.prime(update, update);
        return context.project.getJourney(update.journeyId).getResults(update);
      },
    }),
  }),
});
