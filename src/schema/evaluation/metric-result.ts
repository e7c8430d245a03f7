import type { Metric } from '../../analytics/metrics.ts';
import { computePassRate } from '../../analytics/pass-rate.ts';
import { builder, nullable } from '../builder.ts';
import { defineVendorFields } from '../vendor-fields.ts';
import { PassRateRef } from './pass-rate.ts';

export const VendorEnum = builder.enumType('EvaluationVendor', {
  description: 'Who made a judgement.',
  values: {
    CONFIDENT: { description: 'Confident AI, which judges whole conversations.' },
    PATRONUS: { description: 'Patronus AI, which judges single answers.' },
  },
});

export const MetricResultRef = builder.objectRef<Metric>('MetricResult').implement({
  description: 'The totals of one Confident metric or one Patronus criterion.',
  fields: defineVendorFields<Metric>((t) => ({
    vendor: t.expose('vendor', { type: VendorEnum, description: 'Whose metric it is.' }),
    name: t.exposeString('name', {
      description:
        "Confident's metric name; for Patronus, the criteria, else the metric name, else the evaluator.",
    }),
    evaluatorId: t.exposeString('evaluatorId', nullable("Patronus's evaluator; null for Confident.")),
    averageScore: t.exposeFloat(
      'averageScore',
      nullable(
        "On the metric's own scale, whose direction only `passRate` can tell; null when nothing was scored.",
      ),
    ),
    passRate: t.field({
      type: PassRateRef,
      description:
        'Of test cases for Confident. For Patronus, of single results, unless the field that led here says otherwise.',
      resolve: ({ tally }) => computePassRate(tally),
    }),
    errored: t.exposeInt(
      'errored',
      nullable(
        "How many results ended in an error, and so are not in `passRate`. Null where the vendor does not say: for Patronus, and in Confident's totals over all runs.",
      ),
    ),
  })),
});
