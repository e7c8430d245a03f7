import { compareText } from '../text-order.ts';
import { computeDistribution, type Distribution } from './percentiles.ts';
import { Mean, type Statistic } from './mean.ts';
import { addVerdict, computePassRate, type PassRate } from './pass-rate.ts';

/** What one result adds to its group. An error fails only the totals that need that part. */
export interface Measurement {
  name: string | Error;
  evaluatorId: string | null | Error;
  pass: boolean | null | Error;
  score: Statistic;
  seconds: Statistic;
  tokens: Statistic;
}

type Keys = readonly (string | null)[];

export type KeyOrder = (a: string | null, b: string | null) => number;

/** The numbers of one kind in a group. Reading them throws if any had a decode error. */
class Series {
  /** A typed array is outside the V8 heap, which the millions of values in a year's report would fill. */
  #buffer = new Float64Array(4);
  #length = 0;
  #error: Error | undefined;

  add(statistic: Statistic): void {
    if (typeof statistic !== 'number') {
      this.#error = statistic ?? this.#error;
      return;
    }
    if (this.#length === this.#buffer.length)
      this.#buffer = new Float64Array(this.#buffer.buffer.transferToFixedLength(2 * this.#buffer.byteLength));
    this.#buffer[this.#length++] = statistic;
  }

  get values(): Float64Array {
    if (this.#error) throw this.#error;
    return this.#buffer.subarray(0, this.#length);
  }
}

function unwrap(statistic: Statistic): number | null {
  if (statistic instanceof Error) throw statistic;
  return statistic;
}

export class Group {
  readonly keys: Keys;
  count = 0;
  readonly #first: Measurement;
  readonly #tally = { passed: 0, failed: 0 };
  #verdictError: Error | undefined;
  /** Discarded at the first result with another name or evaluator, whose scores share no scale. */
  #scores: Series | null = new Series();
  readonly #meanScore = new Mean<Error>();
  readonly #seconds = new Series();
  #tokens: Statistic = null;

  constructor(keys: Keys, first: Measurement) {
    this.keys = keys;
    this.#first = first;
  }

  add({ name, evaluatorId, pass, score, seconds, tokens }: Measurement): void {
    this.count++;
    if (pass instanceof Error) this.#verdictError = pass;
    else addVerdict(this.#tally, pass);
    if (name !== this.#first.name || evaluatorId !== this.#first.evaluatorId) this.#scores = null;
    this.#scores?.add(score);
    if (this.#scores) this.#meanScore.add(score);
    this.#seconds.add(seconds);
    if (tokens !== null && !(this.#tokens instanceof Error))
      this.#tokens = tokens instanceof Error ? tokens : (this.#tokens ?? 0) + tokens;
  }

  getPassRate(): PassRate {
    if (this.#verdictError) throw this.#verdictError;
    return computePassRate(this.#tally);
  }

  getAverageScore(): number | null {
    return this.#scores && unwrap(this.#meanScore.getValue());
  }

  getScore(): Distribution | null {
    return computeDistribution(this.#scores?.values ?? []);
  }

  getDuration(): Distribution | null {
    return computeDistribution(this.#seconds.values);
  }

  getUsageTokens(): number | null {
    return unwrap(this.#tokens);
  }
}

/** Aggregates results as they arrive, and retains two numbers of each. */
export class GroupFold {
  readonly #groups = new Map<string, Group>();

  /** Returns the group with these `keys`. If it is new, the caller must add `first` to it. */
  getGroup(keys: Keys, first: Measurement): Group {
    return this.#groups.getOrInsertComputed(JSON.stringify(keys), () => new Group(keys, first));
  }

  /** Ordered by the first key, then by the next, with null last. A key with no comparator is ordered as text. */
  listGroups(orders: readonly (KeyOrder | undefined)[] = []): Group[] {
    return [...this.#groups.values()].sort((a, b) => {
      const differing = a.keys.findIndex((key, index) => key !== b.keys[index]);
      const compare = orders[differing] ?? compareText;
      return compare(a.keys[differing] ?? null, b.keys[differing] ?? null);
    });
  }
}
