import type { SimulatedToolCall } from '../records.ts';

/** The releases of the support bot, oldest first. Each has one test run. */
export const RELEASES = [
  { testRunId: 'run-1', identifier: 'v1.0.0', createdAt: '2026-12-01T09:12:00.000Z', model: 'atlas-large' },
  { testRunId: 'run-2', identifier: 'v1.1.0', createdAt: '2026-12-03T14:40:00.000Z', model: 'atlas-large' },
  { testRunId: 'run-3', identifier: 'v1.2.0', createdAt: '2026-12-07T10:05:00.000Z', model: 'atlas-large' },
  { testRunId: 'run-4', identifier: 'v1.3.0', createdAt: '2026-12-09T16:22:00.000Z', model: 'atlas-large' },
  { testRunId: 'run-5', identifier: 'v1.4.0', createdAt: '2026-12-11T11:31:00.000Z', model: 'atlas-mini' },
] as const;

export type Release = (typeof RELEASES)[number];

/** A number of test cases for each release. Counts, not probabilities, so the totals are independent of the seed. */
type PerRelease = [number, number, number, number, number];

export type MetricName = 'Conversation Completeness' | 'Policy Adherence' | 'Role Adherence';
export type Criterion = 'patronus:hallucination' | 'patronus:is-helpful' | 'patronus:is-polite';

/** A journey with its dialogue. Any line may hold `{item}` and `{order}`. */
export interface JourneyScript {
  id: string;
  name: string;
  description: string;
  /** What the bot retrieves, and is judged against. */
  policy: string;
  /** By id, root first. */
  states: Record<string, StateScript>;
  edges: EdgeScript[];
  paths: PathScript[];
}

export interface StateScript {
  name: string;
  /** Two ways for the customer to say the same thing. */
  customer: [string, string];
  /** The bot's last words, where a conversation can end. */
  closing?: string;
}

export interface EdgeScript {
  from: string;
  to: string;
  when: string;
  /** The bot's words that make the move. */
  reply: string;
  tool?: SimulatedToolCall;
}

export interface PathScript {
  title: string;
  stateIds: string[];
  scenario: string;
  expectedOutcome: string;
  /** The state whose reply the bot sends to Patronus. */
  judgedAt: string;
  /** Test cases in each run. Those without a defect or an incident pass. */
  goldens: number;
  defects?: Defect[];
  incidents?: Partial<Record<Incident, PerRelease>>;
}

/** A wrong reply at the path's judged state, and each vendor's reason for failing it. */
export interface Defect {
  cases: PerRelease;
  reply: string;
  tool?: SimulatedToolCall;
  /** The states that follow, when they are not the rest of the path. */
  then?: string[];
  confident?: { metric: MetricName; reason: string };
  patronus?: { criterion: Criterion; explanation: string };
}

/** A failure of the test and not of the bot: a status, or no Patronus result with the test case's id. */
export type Incident = 'ERRORED' | 'WAITING' | 'EVALUATING' | 'UNLINKED';
