import type { ResultOf } from 'gql.tada';
import { Fragment } from 'preact';
import { graphql } from '../api/graphql.ts';
import { getDisplayName, type Named } from '../format.ts';

export function StatePath({ states }: { states: Named[] }) {
  return (
    <span class="state-path">
      {states.length === 0 && 'No path recorded'}
      {states.map((state, index) => (
        <Fragment key={index}>
          {index > 0 && <span class="step"> → </span>}
          <bdi>{getDisplayName(state)}</bdi>
        </Fragment>
      ))}
    </span>
  );
}

export const DivergenceFields = graphql(`
  fragment DivergenceStates on Divergence {
    from {
      id
      name
    }
    expected {
      id
      name
    }
    actual {
      id
      name
    }
  }
`);

/** Describes a divergence from the intended path as a sentence. */
export function DivergenceText({
  of: { from, expected, actual },
}: {
  of: ResultOf<typeof DivergenceFields>;
}) {
  const renderState = (named: Named) => <bdi class="state-name">{getDisplayName(named)}</bdi>;
  return (
    <span class="divergence">
      {from ? <>After {renderState(from)}</> : 'At the start'},{' '}
      {actual ? <>went to {renderState(actual)}</> : 'stopped'} instead of{' '}
      {expected ? (
        <>
          {!actual && 'reaching '}
          {renderState(expected)}
        </>
      ) : (
        'ending'
      )}
    </span>
  );
}
