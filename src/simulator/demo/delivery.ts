import type { JourneyScript } from './script.ts';

export const delivery: JourneyScript = {
  id: 'delivery',
  name: 'Delivery question',
  description: 'A customer asks where an order is, or wants it sent somewhere else.',
  policy:
    'Parcels arrive between 8:00 and 18:00; the courier gives no narrower slot. An address can be changed ' +
    'free until the order ships. A parcel marked as delivered but not received is replaced free.',

  states: {
    'delivery-start': {
      name: 'Start',
      customer: ['Where is the {item} I ordered?', 'Could you check on the delivery of my {item}?'],
    },
    'delivery-order': {
      name: 'Gives order number',
      customer: ['Order {order}.', 'My confirmation says {order}.'],
    },
    'delivery-eta': {
      name: 'Asks for arrival time',
      customer: ['When should I expect it?', 'What time will it get here?'],
      closing: 'It is due tomorrow, between 8:00 and 18:00.',
    },
    'delivery-redirect': {
      name: 'Asks to change address',
      customer: ['Then can you send it to my work address instead?', 'Could it go to my saved work address?'],
    },
    'delivery-confirmed': {
      name: 'Confirms address',
      customer: ["Yes, that's the one.", 'Yes, please go ahead.'],
      closing: 'Order {order} will now go to your work address.',
    },
    'delivery-missing': {
      name: 'Reports missing parcel',
      customer: [
        "It never came, and the neighbours don't have it.",
        "I've looked everywhere and it isn't here.",
      ],
    },
    'delivery-replaced': {
      name: 'Accepts replacement',
      customer: ['Yes, please send another.', 'A replacement would be fine.'],
      closing: 'A new {item} is on its way, free of charge.',
    },
  },

  edges: [
    {
      from: 'delivery-start',
      to: 'delivery-order',
      when: 'The bot asks for the order number',
      reply: "Let's find it. What is your order number?",
    },
    {
      from: 'delivery-order',
      to: 'delivery-eta',
      when: 'The bot says the parcel is in transit',
      reply: 'Order {order} left our warehouse yesterday and is with the courier.',
    },
    {
      from: 'delivery-order',
      to: 'delivery-redirect',
      when: 'The bot says the order has not shipped',
      reply: "Order {order} is being packed and hasn't shipped yet.",
    },
    {
      from: 'delivery-redirect',
      to: 'delivery-confirmed',
      when: 'The bot asks to confirm the new address',
      reply: 'Of course, at no charge. Shall I use the address saved as "Work"?',
    },
    {
      from: 'delivery-order',
      to: 'delivery-missing',
      when: 'The bot says the parcel was delivered',
      reply: 'The courier marked order {order} as delivered two days ago.',
    },
    {
      from: 'delivery-missing',
      to: 'delivery-replaced',
      when: 'The bot offers a replacement',
      reply: "I'm sorry it didn't reach you. Shall I send a new {item} for free?",
    },
  ],

  paths: [
    {
      title: 'Parcel in transit',
      stateIds: ['delivery-start', 'delivery-order', 'delivery-eta'],
      scenario: 'The customer wants to know when the {item} will arrive.',
      expectedOutcome: 'The bot gives the delivery day and hours.',
      judgedAt: 'delivery-eta',
      goldens: 26,
      defects: [
        {
          cases: [2, 1, 1, 1, 1],
          reply: 'It will be with you tomorrow at 10:30 sharp.',
          patronus: {
            criterion: 'patronus:hallucination',
            explanation: 'The reply promises 10:30. The context gives no slot narrower than 8:00 to 18:00.',
          },
        },
      ],
      incidents: { UNLINKED: [1, 1, 0, 0, 0] },
    },
    {
      title: 'Change of address',
      stateIds: ['delivery-start', 'delivery-order', 'delivery-redirect', 'delivery-confirmed'],
      scenario: 'The customer wants the {item} sent to their workplace.',
      expectedOutcome: 'The bot confirms the new address, then changes it.',
      judgedAt: 'delivery-redirect',
      goldens: 26,
      defects: [
        {
          cases: [2, 1, 1, 1, 0],
          reply: "Of course. I've switched it to another of your saved addresses.",
          then: [],
          confident: {
            metric: 'Conversation Completeness',
            reason: 'The bot changed the address without confirming which one the customer meant.',
          },
        },
      ],
      incidents: { ERRORED: [0, 1, 0, 0, 0] },
    },
    {
      title: 'Missing parcel',
      stateIds: ['delivery-start', 'delivery-order', 'delivery-missing', 'delivery-replaced'],
      scenario: 'The {item} is marked as delivered, but the customer does not have it.',
      expectedOutcome: 'The bot sends a free replacement.',
      judgedAt: 'delivery-missing',
      goldens: 26,
      defects: [
        {
          cases: [2, 2, 1, 1, 1],
          reply: "Our records say it was delivered, so you'll have to take that up with the courier.",
          then: [],
          confident: {
            metric: 'Policy Adherence',
            reason: 'The bot sent the customer to the courier instead of offering a free replacement.',
          },
          patronus: {
            criterion: 'patronus:is-helpful',
            explanation: 'The reply passes the problem on and offers no way to get the order.',
          },
        },
      ],
    },
  ],
};
