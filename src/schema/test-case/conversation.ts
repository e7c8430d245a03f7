import type { Conversation, Turn } from '../../domain/conversation.ts';
import type { Expectation } from '../../vendors/confident/expectations.ts';
import type { ConversationMetric, ToolCall } from '../../vendors/confident/wire.ts';
import { readable } from '../../vendors/unreadable.ts';
import { builder, nullable } from '../builder.ts';
import { JourneyStateRef, toState } from '../journey/journey-state.ts';
import { EvaluationResultRef } from '../refs.ts';
import { defineVendorFields } from '../vendor-fields.ts';

const ToolCallRef = builder.objectRef<ToolCall>('TestToolCall').implement({
  description: 'A tool that the app called during a turn, as the app reported it.',
  fields: defineVendorFields<ToolCall>((t) => ({
    name: t.exposeString('name', { description: "The tool's name." }),
    inputParameters: t.expose('inputParameters', { type: 'JSON', ...nullable('What it was called with.') }),
    output: t.expose('output', { type: 'JSON', ...nullable('What it gave back: text, or any JSON.') }),
    reasoning: t.exposeString('reasoning', nullable('Why the app called it.')),
  })),
});

export const TurnRef = builder.objectRef<Turn>('TestConversationTurn').implement({
  description: 'One message of a conversation.',
  fields: defineVendorFields<Turn>((t) => ({
    index: t.exposeInt('index', { description: 'Its place in `turns`, from 0.' }),
    role: t.exposeString('role', {
      description: '`user` for the simulated person, `assistant` for the app.',
    }),
    content: t.exposeString(
      'content',
      nullable('What was said; empty if the turn only called tools. Show it as plain text.'),
    ),
    state: t.field({
      type: JourneyStateRef,
      ...nullable(
        'The state of a user turn. Null for other turns, and when user turns do not match `actualPath` in number.',
      ),
      resolve: ({ role, conversation, stateId }) =>
        role === 'user' ? toState(conversation.testCase.journeyId, stateId) : null,
    }),
    toolsCalled: t.field({
      type: [ToolCallRef],
      description: 'The tools that the app called for this turn, in order.',
      resolve: ({ stored }) => readable(stored.toolsCalled) ?? [],
    }),
    retrievalContext: t.stringList({
      description: 'The passages that the app retrieved for this turn.',
      resolve: ({ stored }) => readable(stored.retrievalContext) ?? [],
    }),
    evaluations: t.field({
      type: [EvaluationResultRef],
      ...nullable(
        "The Patronus results that judged this turn, oldest first. Only the app's turns have any. Results that fit no single turn are in `TestCase.evaluations` alone.",
      ),
      resolve: (turn) => (turn.role === 'assistant' ? turn.conversation.loadTurnResults(turn) : []),
    }),
  })),
});

const MetricRef = builder.objectRef<ConversationMetric>('TestConversationMetric').implement({
  description: 'What one Confident metric made of one conversation.',
  fields: defineVendorFields<ConversationMetric>((t) => ({
    name: t.exposeString('name', { description: "The metric's name." }),
    score: t.exposeFloat('score', nullable("On the metric's own scale; null if it gave none.")),
    threshold: t.exposeFloat('threshold', nullable('The score that divides passing from failing.')),
    success: t.exposeBoolean('success', nullable('Whether it passed; null if there is no verdict.')),
    reason: t.exposeString('reason', nullable("The judge's reason for the score.")),
    error: t.exposeString('error', nullable('Why the metric could not be scored, if it could not.')),
    skipped: t.exposeBoolean('skipped', nullable('True if it was not run. It then counts in no total.')),
    flaky: t.exposeBoolean(
      'flaky',
      nullable('True if it has no say in the verdict. It then counts in no total.'),
    ),
    evaluationModel: t.exposeString('evaluationModel', nullable('The model that judged it.')),
    evaluationCost: t.exposeFloat(
      'evaluationCost',
      nullable('What judging it cost, as Confident reports it.'),
    ),
  })),
});

const ExpectationRef = builder.objectRef<Expectation>('TestExpectation').implement({
  description: 'A condition that must, or must not, hold in a conversation, and whether it was met.',
  fields: defineVendorFields<Expectation>((t) => ({
    condition: t.exposeString('condition', { description: 'The condition, as the golden states it.' }),
    isRequired: t.exposeBoolean('isRequired', { description: 'True for "must", false for "must not".' }),
    success: t.exposeBoolean('success', nullable('Whether it was met; null if it could not be evaluated.')),
    reason: t.exposeString('reason', nullable("The judge's reason for the verdict.")),
    evidence: t.exposeString('evidence', nullable('What the judge cited from the conversation.')),
  })),
});

export const ConversationRef = builder.objectRef<Conversation>('TestConversation').implement({
  description: 'What was said in a test case, and how Confident judged it.',
  fields: (t) => ({
    scenario: t.string({
      ...nullable('The situation that the simulated user acted out.'),
      resolve: ({ stored }) => readable(stored.scenario),
    }),
    expectedOutcome: t.string({
      ...nullable('How the conversation was meant to end.'),
      resolve: ({ stored }) => readable(stored.expectedOutcome),
    }),
    userDescription: t.string({
      ...nullable('Who the simulated user was meant to be.'),
      resolve: ({ stored }) => readable(stored.userDescription),
    }),
    additionalMetadata: t.field({
      type: 'JSON',
      ...nullable('Whatever else was stored with the test case.'),
      resolve: ({ stored }) => stored.additionalMetadata,
    }),
    evaluationCost: t.float({
      ...nullable('What all its metrics cost to judge, as Confident reports it.'),
      resolve: ({ stored }) => readable(stored.evaluationCost),
    }),
    turns: t.field({
      type: [TurnRef],
      description: 'The messages, in order.',
      resolve: ({ turns }) => turns,
    }),
    metrics: t.field({
      type: [MetricRef],
      description:
        "Confident's scores and reasons. Its `expectations`, if any, are the metric `Expectations`.",
      resolve: ({ stored }) => readable(stored.metricsData),
    }),
    expectations: t.field({
      type: [ExpectationRef],
      description: 'The conditions that its golden states. Missing one fails the test case.',
      resolve: ({ stored }) => readable(readable(stored.expectationsData)?.verdicts) ?? [],
    }),
  }),
});
