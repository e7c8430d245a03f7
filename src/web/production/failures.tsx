import { useEffect, useState } from 'preact/hooks';
import { graphql } from '../api/graphql.ts';
import { usePagedQuery } from '../api/use-paged-query.ts';
import { createSubmitHandler } from '../components/form.ts';
import { Link } from '../components/link.tsx';
import { Empty, Panel } from '../components/panel.tsx';
import { TimeAgo } from '../components/time.tsx';
import { TruncatedText } from '../components/truncated-text.tsx';
import { formatCount, formatScore, joinParts } from '../format.ts';
import { navigate, toHref, type ProductionView } from '../view.ts';
import { formatSegment } from './queries.ts';

const FailuresQuery = graphql(`
  query ProductionFailures(
    $criteria: String
    $app: String
    $segment: ProductionSegmentInput
    $textContains: String
    $after: String
  ) {
    productionReview {
      results(
        criteria: $criteria
        app: $app
        segment: $segment
        textContains: $textContains
        first: 10
        after: $after
      ) {
        nodes {
          id
          createdAt
          app
          criteria
          metricName
          model
          scoreRaw
          evaluatedModelInput
          evaluatedModelOutput
          explanation
          tags {
            key
            value
          }
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);

function SearchForm({ view }: { view: ProductionView }) {
  const [text, setText] = useState(view.search ?? '');
  useEffect(() => setText(view.search ?? ''), [view.search]);
  const applySearch = (getField: (name: string) => string) =>
    navigate({ production: { ...view, search: getField('search') || undefined } });
  return (
    <form class="failure-search" role="search" onSubmit={createSubmitHandler(applySearch)}>
      <input
        type="search"
        name="search"
        aria-label="Text in the input, output or explanation"
        placeholder="Text in the input, output or explanation"
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <button>Search</button>
      {view.segment && (
        <Link
          class="badge scope"
          to={{ production: { ...view, segment: undefined } }}
          title="Show all segments"
        >
          <bdi>{formatSegment(view.segment)}</bdi> <span aria-hidden="true">✕</span>
        </Link>
      )}
    </form>
  );
}

/** The failed results of the criterion and segment in `view`, or of all criteria, newest first. */
export function Failures({ view }: { view: ProductionView }) {
  const { criterion: criteria, app, segment, search } = view;
  const { query, nodes, loadMore } = usePagedQuery(
    FailuresQuery,
    { criteria, app, segment, textContains: search },
    {
      getConnection: ({ productionReview }) => productionReview?.results,
      callsPatronus: true,
      isOnlyFirstPagePolled: true,
      placeholderKey: toHref({ production: view }),
    },
  );
  return (
    // The form stays mounted while a search loads, so that it keeps the focus.
    <Panel
      title="Failures"
      hint="newest first"
      query={{ ...query, isLoading: false, isPlaceholder: query.isLoading || query.isPlaceholder }}
    >
      <SearchForm view={view} />
      {nodes?.length === 0 && (
        <Empty>{search ? 'No failure contains that text.' : 'No result failed.'}</Empty>
      )}
      <ol class="failures">
        {nodes?.map((result) => (
          <li key={result.id}>
            <p class="spread">
              <b dir="auto">{result.criteria ?? result.metricName}</b>
              <span class="hint">{result.createdAt && <TimeAgo timestamp={result.createdAt} />}</span>
            </p>
            {Object.entries({
              Input: result.evaluatedModelInput,
              Output: result.evaluatedModelOutput,
              Judge: result.explanation,
            }).map(([label, text]) => text && <TruncatedText key={label} label={label} text={text} />)}
            <TruncatedText
              class="hint"
              text={joinParts([
                result.app,
                result.model,
                ...formatScore(result.scoreRaw),
                ...result.tags.map(formatSegment),
                result.id,
              ])}
            />
          </li>
        ))}
      </ol>
      {nodes && nodes.length > 0 && (
        <p class="list-actions">
          {loadMore && <button onClick={loadMore}>Show more</button>}
          <span class="hint">
            {loadMore ? 'The newest' : 'All'} {formatCount(nodes.length)}
          </span>
        </p>
      )}
    </Panel>
  );
}
