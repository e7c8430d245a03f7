import { isDeepStrictEqual } from 'node:util';
import type { FindingKind } from './finding.ts';

// Every metric here is named as `--min` names it: in any letter case, with an optional vendor prefix.

export interface Minimum {
  /** Undefined for Confident's verdicts. */
  readonly metric?: string;
  readonly passRate: number;
}

export interface Acceptance {
  /** A run id, or an identifier that names exactly one release. */
  readonly release: string;
  readonly journeyId?: string;
}

/** Makes the findings that match all of its defined fields non-blocking. */
export interface Allowance {
  readonly kind: FindingKind;
  readonly metric?: string;
  readonly journeyId?: string;
  readonly scenario?: string;
  /** The expiry time, exclusive. */
  readonly untilMs?: number;
}

export interface MetricRename {
  readonly from: string;
  readonly to: string;
}

export interface Policy {
  /** Globs over release identifiers. If there are none, every release is on the mainline. */
  readonly mainline?: readonly string[];
  readonly accept?: readonly Acceptance[];
  readonly critical?: readonly string[];
  readonly minimums?: readonly Minimum[];
  /** The largest decrease of Confident's pass rate that the confidence interval may include. */
  readonly margin?: number;
  /** Shorthand for allowances that have only a `kind`. */
  readonly allow?: readonly FindingKind[];
  readonly allowances?: readonly Allowance[];
  readonly renames?: readonly MetricRename[];
}

const omitUndefined = (value: unknown): unknown => JSON.parse(JSON.stringify(value));

/** Concatenates the lists of both policies without duplicates, and selects the stricter margin. */
export function mergePolicies(base: Policy, added: Policy): Policy {
  const concat = <Item>(first: readonly Item[] = [], second: readonly Item[] = []) => [
    ...first,
    ...second.filter(
      (item) => !first.some((other) => isDeepStrictEqual(omitUndefined(item), omitUndefined(other))),
    ),
  ];
  const margins = [base.margin, added.margin].filter((margin) => margin !== undefined);
  return {
    mainline: concat(base.mainline, added.mainline),
    accept: concat(base.accept, added.accept),
    critical: concat(base.critical, added.critical),
    minimums: concat(base.minimums, added.minimums),
    margin: margins.length > 0 ? Math.min(...margins) : undefined,
    allow: concat(base.allow, added.allow),
    allowances: concat(base.allowances, added.allowances),
    renames: concat(base.renames, added.renames),
  };
}
