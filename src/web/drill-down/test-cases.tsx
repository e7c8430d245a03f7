import { getFindingKey } from '../api/review.ts';
import { getReleaseName } from '../api/releases.ts';
import { mergeErrors } from '../api/use-gateway-query.ts';
import { formatScenarioHistory } from '../components/scenario-change.tsx';
import { getDisplayName } from '../format.ts';
import { Badge } from '../components/badge.tsx';
import { Link } from '../components/link.tsx';
import { Empty, Loading, Panel, ErrorNotice } from '../components/panel.tsx';
import { StatePath, DivergenceText } from '../components/state-path.tsx';
import { navigate, type View } from '../view.ts';
import type { List, ListSource, ScenarioChanges } from './list.ts';

function Subject({ view, source: { states, reviewState } }: { view: View; source: ListSource }) {
  const { finding, state, path, hotspot, failedOnly } = view;
  const findState = (id: string) => states.find((item) => item.id === id) ?? { id, name: null };
  const findOptionalState = (id?: string) => (id === undefined ? null : findState(id));
  if (finding) {
    const reviewFinding = reviewState.review?.findings.find((item) => getFindingKey(item) === finding);
    return (
      reviewFinding?.message ??
      (reviewState.review ? 'The review does not have this finding now.' : 'A finding of the review.')
    );
  }
  if (state) {
    return (
      <>
        {failedOnly ? 'Patronus failed a reply at' : 'Passed through'}{' '}
        <bdi class="state-name">{getDisplayName(findState(state))}</bdi>.{' '}
        <span class="hint">The verdicts below are Confident's.</span>
      </>
    );
  }
  if (path) return <StatePath states={path.map(findState)} />;
  if (!hotspot) return "Patronus gave the opposite of Confident's verdict, which is the one shown.";
  const { from, expected, actual } = hotspot;
  return (
    <DivergenceText
      of={{
        from: findOptionalState(from),
        expected: findOptionalState(expected),
        actual: findOptionalState(actual),
      }}
    />
  );
}

interface TestCasesProps {
  view: View;
  source: ListSource;
  list: List;
  changes: ScenarioChanges;
}

export function TestCases({ view, source, list: { query, page }, changes }: TestCasesProps) {
  const { releases, reviewState, scopeName } = source;
  const failedFilter = !view.disagreements && !view.finding && (
    <label class="check">
      <input
        type="checkbox"
        checked={view.failedOnly}
        onChange={() => navigate({ ...view, failedOnly: !view.failedOnly, after: undefined })}
      />
      {view.state ? 'Failed here only' : 'Failed only'}
    </label>
  );
  const owner = view.finding && releases.release ? getReleaseName(releases.release) : scopeName;
  // The list's query is disabled until its release, or its finding's review, has loaded.
  const dependency = view.finding && releases.release ? reviewState.query : releases.query;
  const hasResponse = Boolean(query.data) || query.errors.length > 0;
  return (
    <Panel
      title="Test cases"
      hint={
        owner && (
          <>
            of <bdi>{owner}</bdi>
          </>
        )
      }
      query={{ ...query, ...mergeErrors([query, changes.query]) }}
      actions={failedFilter}
    >
      <p class="subject">
        <Subject view={view} source={source} />
      </p>
      {!hasResponse && (dependency.isLoading ? <Loading /> : <ErrorNotice query={dependency} />)}
      {query.data && query.errors.length === 0 && !page?.nodes.length && <Empty>No test case matches.</Empty>}
      <ol>
        {page?.nodes.map(({ id, name, outcome, conformance }) => {
          const scenario = changes.findChange(id);
          return (
            <li key={id}>
              <Link class="row case" data-id={id} to={{ ...view, testCase: id }}>
                <Badge status={outcome} />
                <span>
                  <bdi>{name}</bdi>
                  <span class="hint">
                    {conformance.divergence ? <DivergenceText of={conformance.divergence} /> : id}
                  </span>
                  {scenario && (
                    <span class="hint scenario-change">
                      <Badge status={scenario.change} /> {formatScenarioHistory(scenario)}
                    </span>
                  )}
                </span>
                <Badge status={conformance.kind} />
              </Link>
            </li>
          );
        })}
      </ol>
    </Panel>
  );
}
