import type { Path } from './path.ts';

export interface Turn {
  id?: string | null;
  role: string;
  content?: unknown;
}

/** The identifying fields of the answer that a result judged. Texts are hashed, so that they need not be stored. */
export interface JudgedAnswer {
  turnId: string | null;
  inputHash: number | null;
  outputHash: number | null;
}

/** Returns equal hashes for texts that are equal after trimming, and null for a blank text. */
export type HashText = (text: unknown) => number | null;

export interface TurnLocation {
  /** The assistant turn's index among all turns. */
  index: number;
  /** The state of the user turn that it answered, if that is known. */
  stateId: string | null;
}

/**
 * Returns the state at each of `turns`: that of the latest user turn. The vendor sends no state for a turn, so turns
 * are matched by index, and only if `actualPath` has one state for each user turn.
 */
export function getTurnStates(turns: readonly Turn[], actualPath: Path): (string | null)[] {
  const linesUp = turns.filter(({ role }) => role === 'user').length === actualPath.length;
  let step = -1;
  return turns.map(({ role }) => {
    if (role === 'user') step++;
    return (linesUp ? actualPath[step] : null) ?? null;
  });
}

/**
 * Returns a function that locates the assistant turn that a result judged: by its id, else by its text, else by its
 * text and the preceding user message. It returns null unless exactly one turn matches.
 */
export function createTurnLocator(turns: readonly Turn[], actualPath: Path, hashText: HashText) {
  const stateIds = getTurnStates(turns, actualPath);
  const answers: (TurnLocation & JudgedAnswer)[] = [];
  let inputHash: number | null = null;
  for (const [index, { id, role, content }] of turns.entries()) {
    if (role === 'user') inputHash = hashText(content);
    if (role !== 'assistant') continue;
    const stateId = stateIds[index] ?? null;
    answers.push({ index, stateId, turnId: id ?? null, inputHash, outputHash: hashText(content) });
  }

  return (judged: JudgedAnswer): TurnLocation | null => {
    const same = (key: keyof JudgedAnswer, among = answers) =>
      judged[key] === null ? [] : among.filter((answer) => answer[key] === judged[key]);
    const sameText = same('outputHash');
    return getSingle(same('turnId')) ?? getSingle(sameText) ?? getSingle(same('inputHash', sameText)) ?? null;
  };
}

const getSingle = <Item>(items: Item[]) => (items.length === 1 ? items[0] : undefined);
