import type { Random } from '../random.ts';
import type { SimulatedToolCall } from '../records.ts';
import type { JourneyScript, PathScript, Defect } from './script.ts';

/** A turn of the customer's, and the bot's answer to it. */
export interface Exchange {
  stateId: string;
  customer: string;
  bot: string;
  tool?: SimulatedToolCall;
}

export interface Conversation {
  exchanges: Exchange[];
  /** The exchange that Patronus evaluates. */
  evaluated: Exchange;
}

export interface Purchase {
  item: string;
  order: number;
}

const ITEMS = [
  'desk lamp',
  'kettle',
  'wall clock',
  'blender',
  'keyboard',
  'teapot',
  'speaker',
  'mirror',
  'toaster',
];
const CLARIFICATION_REQUEST = "Sorry, I didn't catch that. Could you put it another way?";

export function createPurchase(index: number): Purchase {
  return { item: ITEMS[index % ITEMS.length] ?? 'order', order: 48_200 + index * 37 };
}

export function interpolate(line: string, { item, order }: Purchase): string {
  return line.replaceAll('{item}', item).replaceAll('{order}', String(order));
}

export function generateConversation(
  journey: JourneyScript,
  { path, defect, purchase }: { path: PathScript; defect?: Defect; purchase: Purchase },
  random: Random,
): Conversation {
  const planned = path.stateIds;
  const route = defect?.then
    ? [...planned.slice(0, planned.indexOf(path.judgedAt) + 1), ...defect.then]
    : planned;

  const exchanges = route.flatMap((stateId, step) => {
    const state = journey.states[stateId];
    const edge = journey.edges.find(({ from, to }) => from === stateId && to === route[step + 1]);
    const move = defect && stateId === path.judgedAt ? defect : edge;
    const reply = move?.reply ?? state?.closing;
    if (!state || !reply) throw new Error(`The ${journey.id} script has no reply in ${stateId}.`);

    const createExchange = (customer: string, bot: string, tool?: SimulatedToolCall) => ({
      stateId,
      customer: interpolate(customer, purchase),
      bot: interpolate(bot, purchase),
      tool,
    });
    // Staying in a state for a second turn is what makes Confident repeat its id.
    return random.drawBoolean(0.06)
      ? [
          createExchange(state.customer[0], CLARIFICATION_REQUEST),
          createExchange(state.customer[1], reply, move?.tool),
        ]
      : [createExchange(random.pick(state.customer), reply, move?.tool)];
  });

  const evaluated = exchanges.findLast(({ stateId }) => stateId === path.judgedAt);
  if (!evaluated) throw new Error(`"${path.title}" is judged at a state that is not on it.`);
  return { exchanges, evaluated };
}
