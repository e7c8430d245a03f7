import { z } from 'zod';
import { computeConfidentMetrics, type Metric } from '../analytics/metrics.ts';
import { countOutcomes, type Outcomes } from '../analytics/outcome.ts';
import type { Path } from '../analytics/path.ts';
import type { ReleaseSelector } from '../runs/journey-resolver.ts';
import type { Window } from '../vendors/confident/client.ts';
import type { Conversation, MetricOutcomes, TestCase } from '../vendors/confident/wire.ts';
import { toSearchKey, type Search } from '../vendors/patronus/search.ts';
import { ConformanceSummary } from './conformance-summary.ts';
import { EvaluationSummary } from './evaluation-summary.ts';
import type { Journey } from './journey.ts';

/** The arguments that select exactly these test cases of the journey. */
export interface Selection {
  readonly window?: Window;
  readonly testRunId?: string;
  /** `POOLED` selects every mainline release that began in `window`. */
  readonly release?: ReleaseSelector | 'POOLED';
  readonly path?: Path;
}

const optionalText = z
  .string()
  .nullable()
  .transform((text) => text ?? undefined);
const setIdParts = z.tuple([
  z.string(),
  optionalText,
  optionalText,
  optionalText,
  z.null(),
  z
    .union([
      z.object({ containingRunId: z.string() }),
      z.object({ testRunIds: z.array(z.string()).min(1).max(100) }),
    ])
    .optional(),
]);

/** Decodes the `id` of a run or a release. Returns undefined for any other text. */
export function parseSetId(id: string) {
  let json: unknown;
  try {
    json = JSON.parse(Buffer.from(id, 'base64url').toString());
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  const { data } = setIdParts.safeParse(json);
  if (!data) return undefined;
  const [journeyId, start, end, testRunId, , release] = data;
  return { journeyId, start, end, testRunId, release };
}

/** Some test cases of one journey, ordered by id. Each statistic is computed on first use. */
export class TestCaseSet {
  readonly journey: Journey;
  readonly testCases: readonly TestCase[];
  readonly selection: Selection;
  #outcomes: Outcomes | undefined;
  #conformance: ConformanceSummary | undefined;
  #conversations: Promise<(Conversation | null)[]> | undefined;
  #metrics: Promise<Metric[]> | undefined;
  #summaries: Map<string | null, Promise<EvaluationSummary>> | undefined;

  constructor(journey: Journey, testCases: readonly TestCase[], selection: Selection = {}) {
    this.journey = journey;
    this.testCases = testCases;
    this.selection = selection;
  }

  get id(): string {
    const { window, testRunId, path, release } = this.selection;
    const parts = [
      this.journey.id,
      window?.start,
      window?.end,
      testRunId,
      path,
      ...(release ? [release] : []),
    ];
    return Buffer.from(JSON.stringify(parts)).toString('base64url');
  }

  get outcomes(): Outcomes {
    return (this.#outcomes ??= countOutcomes(this.testCases));
  }

  get conformance(): ConformanceSummary {
    return (this.#conformance ??= new ConformanceSummary(this));
  }

  /** One for each test case, in the same order. Null where Confident has not stored it yet. */
  loadConversations(): Promise<(Conversation | null)[]> {
    return (this.#conversations ??= this.journey.project.loaders.testRuns.conversations(this.testCases));
  }

  /** Returns the results of Confident's metrics for each test case, in the same order. */
  loadMetricOutcomes(): Promise<MetricOutcomes[]> {
    return this.journey.project.loaders.testRuns.metricOutcomes(this.testCases);
  }

  /** Confident's metrics, from the set's own conversations: a run's totals cover other journeys too. */
  loadConfidentMetrics(): Promise<Metric[]> {
    return (this.#metrics ??= this.loadMetricOutcomes().then((outcomes) =>
      computeConfidentMetrics(outcomes.flat()),
    ));
  }

  /** Summarizes the linked Patronus results that match `search`. Null matches nothing. */
  loadEvaluationSummary(search: Search | null): Promise<EvaluationSummary> {
    const summaries = (this.#summaries ??= new Map<string | null, Promise<EvaluationSummary>>());
    const key = search && toSearchKey(search);
    const summary = summaries.get(key) ?? EvaluationSummary.load(this, search);
    summaries.set(key, summary);
    return summary;
  }
}
