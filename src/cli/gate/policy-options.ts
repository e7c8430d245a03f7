import type { FindingKind } from '../../analytics/review/finding.ts';
import type { Minimum, Policy } from '../../analytics/review/policy.ts';
import {
  MARGIN_FORMAT,
  parseMargin,
  parseRate,
  RATE_FORMAT,
  toEnumValue,
  toMinimumMetric,
} from '../../policy/values.ts';
import { createOptionError, toList } from '../arguments.ts';

export interface PolicyOptions {
  allow?: string[];
  min?: string[];
  margin?: string;
}

function toMargin(input: string): number {
  const margin = parseMargin(input);
  if (margin === undefined) throw createOptionError('--margin', MARGIN_FORMAT, input);
  return margin;
}

function toMinimum(input: string): Minimum {
  const { name, rate = '' } = /^(?:(?<name>.*?)>?=)?(?<rate>[^=]*)$/s.exec(input)?.groups ?? {};
  if (name?.trim() === '' || !/\d/.test(rate))
    throw createOptionError(
      '--min',
      'a pass rate such as 90%, or a metric and its rate such as "no-pii=99%"',
      input,
    );
  const passRate = parseRate(rate);
  if (passRate === undefined) throw createOptionError('The rate in --min', RATE_FORMAT, rate);
  return { metric: name && toMinimumMetric(name.trim()), passRate };
}

export const toOptionsPolicy = ({ allow, min, margin }: PolicyOptions): Policy => ({
  // The graph rejects an unknown kind, and suggests the nearest.
  allow: toList('--allow', allow)?.map((kind) => toEnumValue(kind) as FindingKind),
  minimums: min?.map(toMinimum),
  margin: margin === undefined ? undefined : toMargin(margin),
});
