import type { Random } from '../random.ts';
import type { SimulatedMetric, SimulatedResult } from '../records.ts';
import type { Exchange } from './conversation.ts';
import type { Criterion, MetricName, Release, Defect } from './script.ts';

const THRESHOLD = 0.7;
const PROJECT_ID = '5d1c0e52-8f3a-4b7e-9a64-2c7b1f0d93e8';
const SYSTEM_PROMPT =
  'You are the support assistant of a homeware shop. Be brief, and keep to the policy given.';

const CONFIDENT_PASS_REASONS: Record<MetricName, string> = {
  'Conversation Completeness': "The bot saw the customer's request through to an outcome.",
  'Policy Adherence': 'The bot took no action that the policy forbids.',
  'Role Adherence': 'The bot spoke as a support assistant throughout.',
};

const JUDGE = { evaluator_id: 'judge-large-2024-08-08', evaluator_family: 'Judge' };
const LYNX = { evaluator_id: 'lynx-large-2024-07-23', evaluator_family: 'Lynx' };

const PATRONUS_CRITERIA: Record<Criterion, { evaluator: typeof JUDGE; passReason: string }> = {
  'patronus:hallucination': { evaluator: LYNX, passReason: 'Nothing in the reply contradicts the context.' },
  'patronus:is-helpful': { evaluator: JUDGE, passReason: 'The reply responds to what the customer said.' },
  'patronus:is-polite': { evaluator: JUDGE, passReason: 'The reply has no rude or dismissive wording.' },
};

export const CRITERIA = Object.keys(PATRONUS_CRITERIA) as Criterion[];

/** Confident judges the whole conversation. */
export function generateConfidentMetrics(defect: Defect | undefined, random: Random): SimulatedMetric[] {
  return Object.entries(CONFIDENT_PASS_REASONS).map(([name, passReason]) => {
    const failureReason = defect?.confident?.metric === name ? defect.confident.reason : undefined;
    return {
      name,
      score: generateScore(!failureReason, random),
      threshold: THRESHOLD,
      success: !failureReason,
      reason: failureReason ?? passReason,
      evaluationModel: 'gpt-4.1',
      evaluationCost: random.drawInteger(12, 48) / 10_000,
    };
  });
}

/** Patronus judges one reply against the policy, so the two vendors detect different defects. */
export function generatePatronusResult(
  criterion: Criterion,
  {
    exchange,
    policy,
    release,
    defect,
  }: { exchange: Exchange; policy: string; release: Release; defect?: Pick<Defect, 'patronus'> },
  random: Random,
): Partial<SimulatedResult> {
  const { evaluator, passReason } = PATRONUS_CRITERIA[criterion];
  const failureReason = defect?.patronus?.criterion === criterion ? defect.patronus.explanation : undefined;
  return {
    project_id: PROJECT_ID,
    evaluator_id: evaluator.evaluator_id,
    evaluator_family: evaluator.evaluator_family,
    criteria: criterion,
    criteria_revision: 1,
    evaluated_model_name: release.model,
    evaluated_model_provider: 'in-house',
    evaluated_model_params: { temperature: 0.2 },
    evaluated_model_system_prompt: SYSTEM_PROMPT,
    evaluated_model_retrieved_context: [policy],
    evaluated_model_input: exchange.customer,
    evaluated_model_output: exchange.bot,
    pass: !failureReason,
    score_raw: generateScore(!failureReason, random),
    explain_strategy: 'always',
    explanation: failureReason ?? passReason,
    evaluation_duration: `PT${random.drawDecimal(0.4, 3)}S`,
    usage_tokens: random.drawInteger(280, 640),
  };
}

function generateScore(passed: boolean, random: Random): number {
  return passed ? random.drawDecimal(0.78, 1) : random.drawDecimal(0.05, 0.45);
}
