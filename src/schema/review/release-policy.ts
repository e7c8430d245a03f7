import type { Minimum, Policy } from '../../analytics/review/policy.ts';
import { createInputError } from '../../errors.ts';
import { toOptionalId } from '../arguments.ts';
import { builder } from '../builder.ts';
import { MetricInput } from '../test-case/test-case-filter.ts';
import { FindingKindEnum } from './release-finding.ts';

const METRIC_NAME_FORMAT = 'in any letter case, after `confident:` or `patronus:` to select one vendor';

const MinimumInput = builder.inputType('ReleaseMinimum', {
  description: 'The lowest pass rate that a journey may have, whatever its baseline had.',
  fields: (t) => ({
    metric: t.field({
      type: MetricInput,
      description:
        "It applies to the journeys that have the metric on either side. Omit it and `metricName` for Confident's verdicts.",
    }),
    metricName: t.string({ description: `In place of \`metric\`: its name, ${METRIC_NAME_FORMAT}.` }),
    passRate: t.float({ required: true, description: 'From 0 to 1, of the test cases that have a verdict.' }),
  }),
});

const AcceptanceInput = builder.inputType('ReleaseAcceptance', {
  description: 'Accepts the falls that a release has, so that they hold neither it nor later releases.',
  fields: (t) => ({
    release: t.string({
      required: true,
      description: 'The id of one of its runs, or an identifier that names only one release.',
    }),
    journeyId: t.id({ description: 'Accepts it in this journey only.' }),
  }),
});

const AllowanceInput = builder.inputType('ReleaseAllowance', {
  description: 'Findings that match every given field are listed, but do not block.',
  fields: (t) => ({
    kind: t.field({ type: FindingKindEnum, required: true, description: 'The kind of finding.' }),
    metric: t.string({
      description: `The finding's metric or criterion, ${METRIC_NAME_FORMAT}. \`confident\` alone means Confident's verdicts.`,
    }),
    journeyId: t.id({ description: "The finding's journey." }),
    scenario: t.string({
      description:
        "A scenario's name, in any letter case. The finding blocks only if it holds without that scenario.",
    }),
    until: t.field({ type: 'DateTime', description: 'When the allowance expires.' }),
  }),
});

const RenameInput = builder.inputType('MetricRename', {
  description: 'Treats two names as one metric or criterion.',
  fields: (t) => ({
    from: t.string({ required: true, description: `The old name, ${METRIC_NAME_FORMAT}.` }),
    to: t.string({ required: true, description: 'The new name.' }),
  }),
});

export const PolicyInput = builder.inputType('ReleasePolicy', {
  description: "Makes a review stricter or more lenient. It adds to the server's policy file.",
  fields: (t) => ({
    mainline: t.stringList({
      description:
        'Globs over identifiers. Only matching releases are default candidates, baselines or history.',
    }),
    accept: t.field({ type: [AcceptanceInput], description: 'Releases whose falls are accepted.' }),
    critical: t.stringList({
      description: `Metrics and criteria that no test case may fail, ${METRIC_NAME_FORMAT}.`,
    }),
    allow: t.field({
      type: [FindingKindEnum],
      description: 'Findings of these kinds are listed, but do not block.',
    }),
    allowances: t.field({ type: [AllowanceInput], description: 'As `allow`, with a scope or an expiry.' }),
    minimums: t.field({
      type: [MinimumInput],
      description: 'Each that a journey misses is a `BELOW_MINIMUM`.',
    }),
    margin: t.float({
      description:
        "The largest fall in Confident's pass rate that the data may leave open. 0.1 is ten points.",
    }),
    renames: t.field({ type: [RenameInput], description: 'Metrics and criteria that were renamed.' }),
  }),
});

function toRatio(argument: string, value: number): number {
  if (value >= 0 && value <= 1) return value;
  throw createInputError(argument, `must be from 0 to 1, such as 0.1 for 10%, but is ${value}`);
}

function toName(argument: string, value: string): string {
  if (value.trim()) return value.trim();
  throw createInputError(argument, 'must not be blank');
}

const toOptionalName = (argument: string, value?: string | null) =>
  typeof value === 'string' ? toName(argument, value) : undefined;

function toMinimum({ metric, metricName, passRate }: typeof MinimumInput.$inferInput): Minimum {
  if (metric && metricName)
    throw createInputError('policy.minimums', 'must not have both metric and metricName');
  const name = metric
    ? `${metric.vendor.toLowerCase()}:${metric.name.trim()}`
    : toOptionalName('policy.minimums.metricName', metricName);
  return {
    metric: name?.toLowerCase() === 'confident' ? undefined : name,
    passRate: toRatio('policy.minimums.passRate', passRate),
  };
}

export const toPolicy = (input: typeof PolicyInput.$inferInput): Policy => ({
  mainline: input.mainline?.map((glob) => toName('policy.mainline', glob)),
  accept: input.accept?.map(({ release, journeyId }) => ({
    release: toName('policy.accept.release', release),
    journeyId: toOptionalId('policy.accept.journeyId', journeyId),
  })),
  critical: input.critical?.map((metric) => toName('policy.critical', metric)),
  allow: input.allow ?? [],
  allowances: input.allowances?.map(({ kind, metric, journeyId, scenario, until }) => ({
    kind,
    metric: toOptionalName('policy.allowances.metric', metric),
    journeyId: toOptionalId('policy.allowances.journeyId', journeyId),
    scenario: toOptionalName('policy.allowances.scenario', scenario),
    untilMs: until ? Date.parse(until) : undefined,
  })),
  minimums: input.minimums?.map(toMinimum),
  margin: typeof input.margin === 'number' ? toRatio('policy.margin', input.margin) : undefined,
  renames: input.renames?.map(({ from, to }) => ({
    from: toName('policy.renames.from', from),
    to: toName('policy.renames.to', to),
  })),
});
