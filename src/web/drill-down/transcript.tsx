import type { ResultOf } from 'gql.tada';
import { pluralize } from '../../format.ts';
import { graphql } from '../api/graphql.ts';
import { getDisplayName } from '../format.ts';
import { TruncatedText } from '../components/truncated-text.tsx';
import { DivergenceFields } from '../components/state-path.tsx';
import { getTurnElementId, TurnVerdicts, type Evaluation } from './verdicts.tsx';

export const TurnFields = graphql(`
  fragment Turn on TestConversationTurn {
    index
    role
    content
    state {
      id
      name
    }
    toolsCalled {
      name
      inputParameters
      output
      reasoning
    }
    retrievalContext
  }
`);

export const ConformanceFields = graphql(
  `
    fragment TestCaseConformance on TestCase {
      actualPath
      conformance {
        kind
        divergenceTurn
        divergence {
          ...DivergenceStates
        }
      }
    }
  `,
  [DivergenceFields],
);

type Turn = ResultOf<typeof TurnFields>;

const toText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value));

function ToolCall({ name, inputParameters, output, reasoning }: Turn['toolsCalled'][number]) {
  return (
    <div class="tool">
      <p>
        <span class="hint">Called</span> <code>{name}</code>
      </p>
      {reasoning && <TruncatedText label="Why" text={reasoning} />}
      {inputParameters !== null && <TruncatedText class="data" label="With" text={toText(inputParameters)} />}
      {output !== null && <TruncatedText class="data" label="Got" text={toText(output)} />}
    </div>
  );
}

function TurnBody({ turn: { role, state, content, toolsCalled, retrievalContext } }: { turn: Turn }) {
  return (
    <>
      <span class="hint">
        {role}{' '}
        {state && (
          <>
            · <bdi>{getDisplayName(state)}</bdi>
          </>
        )}
      </span>
      {toolsCalled.map((call, index) => (
        <ToolCall key={index} {...call} />
      ))}
      {retrievalContext.length > 0 && (
        <details class="tool">
          <summary class="hint">Retrieved {pluralize(retrievalContext.length, 'passage')}</summary>
          {retrievalContext.map((text, index) => (
            <TruncatedText key={index} text={text} />
          ))}
        </details>
      )}
      {content && (
        <p class="prose" dir="auto">
          {content}
        </p>
      )}
    </>
  );
}

interface TranscriptProps {
  id: string;
  turns: Turn[];
  testCase: ResultOf<typeof ConformanceFields>;
  evaluations: Evaluation[];
}

export function Transcript({
  id,
  turns,
  testCase: { actualPath, conformance },
  evaluations,
}: TranscriptProps) {
  const { divergenceTurn, divergence } = conformance;
  // Turns have a `state` only when they align with `actualPath`. Otherwise no turn is marked.
  const turnsWithState = turns.filter(({ state }) => state);
  const divergentTurn = divergenceTurn === null ? undefined : turnsWithState[divergenceTurn];
  const userTurnCount = turns.filter(({ role }) => role === 'user').length;
  const expected = <bdi>{divergence?.expected ? getDisplayName(divergence.expected) : 'the end'}</bdi>;
  return (
    <>
      {turnsWithState.length === 0 && actualPath.length > 0 && userTurnCount !== actualPath.length && (
        <p class="notice calm">
          No turn is marked with a state: Confident recorded {pluralize(actualPath.length, 'state')} for{' '}
          {pluralize(userTurnCount, 'user turn')}, so they cannot be matched.
        </p>
      )}
      <ol class="turns">
        {turns.map((turn) => (
          <li
            key={turn.index}
            id={getTurnElementId(id, turn.index)}
            tabIndex={-1}
            class={`turn ${turn.role === 'user' ? 'user' : ''} ${turn === divergentTurn ? 'divergent' : ''}`}
          >
            <TurnBody turn={turn} />
            {turn === divergentTurn && <p class="flag">Strayed here. Expected: {expected}</p>}
            <TurnVerdicts evaluations={evaluations.filter((result) => result.turn?.index === turn.index)} />
          </li>
        ))}
        {divergence && !divergence.actual && <li class="flag">Stopped here. Expected: {expected}</li>}
      </ol>
    </>
  );
}
