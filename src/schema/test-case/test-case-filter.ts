import { builder } from '../builder.ts';
import { VendorEnum } from '../evaluation/metric-result.ts';
import { ConformanceKindEnum } from './conformance.ts';
import { TestCaseOutcomeEnum, TestCaseStatusEnum } from './test-case.ts';

const DivergenceInput = builder.inputType('DivergenceInput', {
  description: 'One way of straying, as in `Divergence`. It must match exactly: a part left out means null.',
  fields: (t) => ({
    from: t.id({ description: 'The last state on the path; leave it out for the very start.' }),
    expected: t.id({ description: 'The state that should have come next; leave it out for `OVERRAN`.' }),
    actual: t.id({ description: 'The state that came instead; leave it out for `STOPPED_EARLY`.' }),
  }),
});

export const MetricInput = builder.inputType('MetricInput', {
  description: 'Names a Confident metric or a Patronus criterion.',
  fields: (t) => ({
    vendor: t.field({ type: VendorEnum, required: true, description: 'Whose metric it is.' }),
    name: t.string({
      required: true,
      description: 'As in `MetricResult.name`, in any letter case, with or without `patronus:`.',
    }),
  }),
});

export const TestCaseFilterInput = builder.inputType('TestCaseFilter', {
  description: 'Every part that is given must hold. A state may be given by its id or its name.',
  fields: (t) => ({
    testRunId: t.id({ description: 'In the run with this id, or in the runs with this identifier.' }),
    status: t.field({ type: [TestCaseStatusEnum], description: 'With any of these statuses.' }),
    outcome: t.field({ type: [TestCaseOutcomeEnum], description: 'With any of these outcomes.' }),
    conformance: t.field({
      type: [ConformanceKindEnum],
      description: 'With any of these kinds of conformance.',
    }),
    intendedPath: t.idList({ description: 'Meant for exactly this path, as in `PathResult.stateIds`.' }),
    divergence: t.field({ type: DivergenceInput, description: 'Strayed in this way.' }),
    failedMetric: t.field({
      type: MetricInput,
      description:
        'Failed this metric. A name that judged none of the test cases is an error that lists the names that did.',
    }),
    hasFailure: t.boolean({
      description:
        'Whether it failed or errored at Confident, or failed a Patronus result. Patronus counts only if it has a key.',
    }),
    visited: t.id({ description: 'Really passed through this state.' }),
    skipped: t.id({ description: 'Has this state among its `skippedStates`.' }),
    nameContains: t.string({ description: 'Has this text in its name, ignoring case.' }),
  }),
});
