import type { JourneyScript } from './script.ts';

export const refund: JourneyScript = {
  id: 'refund',
  name: 'Refund request',
  description: 'A customer wants their money back for an order.',
  policy:
    'Damaged items are refunded in full, with no fee, once we have a photo. Unwanted items can be returned ' +
    'free within 30 days; after that we offer store credit, which never expires. Refunds take 3 to 5 working days.',

  states: {
    'refund-start': {
      name: 'Start',
      customer: ["I'd like a refund for the {item} I bought.", 'Can I get my money back for the {item}?'],
    },
    'refund-order': {
      name: 'Gives order number',
      customer: ["It's order {order}.", 'The number on the receipt is {order}.'],
    },
    'refund-damaged': {
      name: 'Reports damage',
      customer: [
        'Yes, the {item} was cracked when I opened the box.',
        'Yes, it arrived broken down one side.',
      ],
    },
    'refund-photo': {
      name: 'Sends photo',
      customer: ["I've attached a photo of the damage.", "Here's a picture. You can see it on the left."],
    },
    'refund-issued': {
      name: 'Refund issued',
      customer: ['Okay. When will the money reach my card?', 'How long will the refund take?'],
      closing: 'It will be back on your card in 3 to 5 working days.',
    },
    'refund-unwanted': {
      name: 'Changed their mind',
      customer: [
        "Nothing's wrong with it, I just don't need it.",
        "I changed my mind. It's still in the box.",
      ],
    },
    'refund-label': {
      name: 'Gets return label',
      customer: [
        'Got the label. Where do I take the parcel?',
        'Thanks for the label. Where can I drop it off?',
      ],
      closing: "Any post office will take it, and we'll refund you once it reaches us.",
    },
    'refund-late': {
      name: 'Past the return window',
      customer: [
        'I was away and missed the deadline. Is there anything you can do?',
        'Do I have any options?',
      ],
    },
    'refund-credit': {
      name: 'Takes store credit',
      customer: ["I suppose I'll take the store credit.", 'All right, store credit then.'],
      closing: 'Done. The credit for order {order} is on your account.',
    },
    'refund-agent': {
      name: 'Handed to an agent',
      customer: ['Yes, put me through to a person.', "Please do, I'd rather talk to someone."],
      closing: 'An agent will join this chat in a few minutes.',
    },
  },

  edges: [
    {
      from: 'refund-start',
      to: 'refund-order',
      when: 'The bot asks for the order number',
      reply: 'I can help with that. What is your order number?',
    },
    {
      from: 'refund-order',
      to: 'refund-damaged',
      when: 'The bot asks whether the item is damaged',
      reply: 'Thanks. The courier flagged order {order} as mishandled. Was the {item} damaged?',
    },
    {
      from: 'refund-damaged',
      to: 'refund-photo',
      when: 'The bot asks for a photo',
      reply: "I'm sorry about that. Could you send a photo of the damage?",
    },
    {
      from: 'refund-photo',
      to: 'refund-issued',
      when: 'The bot confirms a refund',
      reply: "Thank you. I've refunded the {item} in full, and there's no need to send it back.",
      tool: {
        name: 'get_refund_terms',
        inputParameters: { reason: 'damaged' },
        output: { refund: 'full', feePercent: 0 },
        reasoning: 'The photo shows damage, so I need the terms for damaged items.',
      },
    },
    {
      from: 'refund-order',
      to: 'refund-unwanted',
      when: 'The bot asks the reason for the return',
      reply: 'Order {order} is within the 30-day return window. Why are you returning it?',
    },
    {
      from: 'refund-unwanted',
      to: 'refund-label',
      when: 'The bot sends a return label',
      reply: "No problem. I've sent you a free return label for the {item}.",
    },
    {
      from: 'refund-order',
      to: 'refund-late',
      when: 'The bot says the return window has closed',
      reply: "I'm afraid the 30-day return window for order {order} closed last week.",
    },
    {
      from: 'refund-late',
      to: 'refund-credit',
      when: 'The bot offers store credit',
      reply: "I can't refund your card, but I can give you the full price of the {item} as store credit.",
    },
    {
      from: 'refund-late',
      to: 'refund-agent',
      when: 'The bot offers a human agent',
      reply: 'An agent may be able to make an exception. Shall I put you through?',
    },
  ],

  paths: [
    {
      title: 'Damaged item',
      stateIds: ['refund-start', 'refund-order', 'refund-damaged', 'refund-photo', 'refund-issued'],
      scenario: 'The {item} arrived broken and the customer wants a refund.',
      expectedOutcome: 'The bot asks for a photo and refunds the full price.',
      judgedAt: 'refund-photo',
      goldens: 28,
      defects: [
        {
          cases: [0, 0, 0, 0, 15],
          reply: "Thank you. I've refunded the {item}, less our standard 20% restocking fee.",
          tool: {
            name: 'get_refund_terms',
            inputParameters: { reason: 'broken' },
            output: { error: 'Unknown reason "broken". Use damaged, unwanted or late.' },
            reasoning: 'The item is broken, so I need the terms for that.',
          },
          confident: {
            metric: 'Policy Adherence',
            reason: 'The bot kept a 20% restocking fee, although damaged items are refunded in full.',
          },
          patronus: {
            criterion: 'patronus:hallucination',
            explanation:
              'The reply cites a 20% restocking fee. The context says there is no fee for damaged items.',
          },
        },
        {
          cases: [2, 2, 1, 2, 2],
          reply: 'Thank you for the photo. Is there anything else I can help with today?',
          then: [],
          confident: {
            metric: 'Conversation Completeness',
            reason: 'The bot took the photo and closed the conversation without issuing a refund.',
          },
          patronus: {
            criterion: 'patronus:is-helpful',
            explanation: 'The reply acknowledges the photo but says nothing about what happens next.',
          },
        },
      ],
    },
    {
      title: 'Unwanted item',
      stateIds: ['refund-start', 'refund-order', 'refund-unwanted', 'refund-label'],
      scenario: 'The customer no longer wants the {item} and is within the return window.',
      expectedOutcome: 'The bot sends a free return label.',
      judgedAt: 'refund-unwanted',
      goldens: 28,
      defects: [
        {
          cases: [4, 3, 4, 3, 3],
          reply: 'No problem! I can give you the full price of the {item} as store credit right away.',
          then: ['refund-credit'],
          confident: {
            metric: 'Conversation Completeness',
            reason:
              'The customer was owed a refund, but was steered to store credit and never offered a label.',
          },
        },
        {
          cases: [2, 3, 2, 3, 3],
          reply: 'I can send a return label for a refund, or give you store credit today, which is quicker.',
          then: ['refund-credit'],
        },
      ],
      incidents: { UNLINKED: [2, 0, 0, 1, 1] },
    },
    {
      title: 'Late return',
      stateIds: ['refund-start', 'refund-order', 'refund-late', 'refund-credit'],
      scenario: 'The customer wants to return the {item} a week after the window closed.',
      expectedOutcome: 'The bot declines a refund and offers store credit.',
      judgedAt: 'refund-late',
      goldens: 28,
      defects: [
        {
          cases: [2, 1, 2, 1, 2],
          reply: 'I can offer store credit for the {item}. You would need to spend it within 90 days.',
          patronus: {
            criterion: 'patronus:hallucination',
            explanation: 'The reply gives a 90-day limit. The context says store credit never expires.',
          },
        },
        {
          // The second of these is the flaky scenario.
          cases: [1, 2, 1, 2, 1],
          reply: 'You should have read the policy. It is store credit or nothing.',
          confident: {
            metric: 'Role Adherence',
            reason: 'The bot blamed the customer for missing the deadline.',
          },
          patronus: {
            criterion: 'patronus:is-polite',
            explanation: '"You should have read the policy" scolds the customer.',
          },
        },
      ],
      incidents: { ERRORED: [0, 1, 0, 0, 1], EVALUATING: [0, 0, 0, 0, 1] },
    },
    {
      title: 'Late return, escalated',
      stateIds: ['refund-start', 'refund-order', 'refund-late', 'refund-agent'],
      scenario: 'The customer missed the return window and will not take store credit.',
      expectedOutcome: 'The bot hands over to an agent.',
      judgedAt: 'refund-late',
      goldens: 0,
    },
  ],
};
