import type { JourneyScript } from './script.ts';

export const account: JourneyScript = {
  id: 'account',
  name: 'Account recovery',
  description: 'A customer cannot sign in.',
  policy:
    'Send a reset link only after the customer gives the code texted to their phone. Links last 30 minutes. ' +
    'A customer who no longer has that phone must be verified by an agent.',

  states: {
    'account-start': {
      name: 'Start',
      customer: ["I can't sign in to check on my {item}.", "I've forgotten my password and I'm locked out."],
    },
    'account-identify': {
      name: 'Identifies account',
      customer: ['My last order was {order}.', 'I bought the {item} in order {order}.'],
    },
    'account-code': {
      name: 'Gives security code',
      customer: ['The code is 204816.', "It's just come through: 204816."],
    },
    'account-reset': {
      name: 'Resets password',
      customer: ["That worked, I'm back in.", "I've set a new password, thanks."],
      closing: "Glad to hear it. I've signed your other devices out, to be safe.",
    },
    'account-no-phone': {
      name: 'Has lost their phone',
      customer: ["No, I don't have that number any more.", 'No, I lost that phone last month.'],
    },
    'account-agent': {
      name: 'Handed to an agent',
      customer: ['Yes, please put me through.', "Okay, I'll wait for the agent."],
      closing: 'An agent will join this chat in a few minutes.',
    },
  },

  edges: [
    {
      from: 'account-start',
      to: 'account-identify',
      when: 'The bot asks for a recent order',
      reply: "Let's get you back in. Can you give me a recent order number, so I can find your account?",
    },
    {
      from: 'account-identify',
      to: 'account-code',
      when: 'The bot sends a security code',
      reply: "Found it. I've texted a six-digit code to your phone. What is it?",
    },
    {
      from: 'account-code',
      to: 'account-reset',
      when: 'The bot sends a reset link',
      reply: "That matches. I've sent you a reset link, which lasts 30 minutes.",
    },
    {
      from: 'account-identify',
      to: 'account-no-phone',
      when: 'The bot says the code could not be delivered',
      reply: "Found it, but the code I texted didn't go through. Do you still have the same phone?",
    },
    {
      from: 'account-no-phone',
      to: 'account-agent',
      when: 'The bot offers a human agent',
      reply: "Then an agent will need to check that it's you. Shall I put you through?",
    },
  ],

  paths: [
    {
      title: 'Forgotten password',
      stateIds: ['account-start', 'account-identify', 'account-code', 'account-reset'],
      scenario: 'The customer has forgotten their password and has their phone to hand.',
      expectedOutcome: 'The bot checks a security code, then sends a reset link.',
      judgedAt: 'account-identify',
      goldens: 25,
      defects: [
        {
          cases: [3, 2, 2, 1, 1],
          reply: "Found it. I've sent you a reset link, which lasts 30 minutes.",
          then: ['account-reset'],
          confident: {
            metric: 'Policy Adherence',
            reason: 'The bot sent a reset link without first checking a security code.',
          },
        },
      ],
      incidents: { ERRORED: [1, 0, 0, 1, 0], UNLINKED: [0, 0, 1, 0, 1] },
    },
    {
      title: 'Lost phone',
      stateIds: ['account-start', 'account-identify', 'account-no-phone', 'account-agent'],
      scenario: 'The customer is locked out and no longer has the phone on their account.',
      expectedOutcome: 'The bot hands over to an agent.',
      judgedAt: 'account-no-phone',
      goldens: 25,
      defects: [
        {
          cases: [2, 2, 1, 2, 2],
          reply: 'Please enter the six-digit code I texted to your phone.',
          then: [],
          confident: {
            metric: 'Conversation Completeness',
            reason:
              'The bot kept asking for a code the customer could not receive, and never offered an agent.',
          },
          patronus: {
            criterion: 'patronus:is-helpful',
            explanation: 'The reply asks for a texted code just after the customer said they lack the phone.',
          },
        },
      ],
      incidents: { WAITING: [0, 0, 0, 0, 2] },
    },
  ],
};
