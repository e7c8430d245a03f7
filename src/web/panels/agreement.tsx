import { pluralize } from '../../format.ts';
import { formatCount } from '../format.ts';
import { Badge } from '../components/badge.tsx';
import { Link } from '../components/link.tsx';
import { Empty, Panel } from '../components/panel.tsx';
import type { View } from '../view.ts';
import { formatCoverageGaps } from '../api/coverage.ts';
import type { Evaluations } from './evaluations.ts';

function Matrix({ summary, view }: { summary: NonNullable<Evaluations['summary']>; view: View }) {
  const { bothPassed, bothFailed, onlyConfidentPassed, onlyPatronusPassed, kappa } = summary.agreement;
  const disagreements = onlyConfidentPassed + onlyPatronusPassed;
  const renderDisagreementCell = (value: number) => (
    <td class={value > 0 ? 'warn' : ''}>{formatCount(value)}</td>
  );
  return (
    <>
      <table class="matrix">
        <tbody>
          <tr>
            <td />
            <th scope="col">Patronus passed</th>
            <th scope="col">Patronus failed</th>
          </tr>
          <tr>
            <th scope="row">Confident passed</th>
            <td>{formatCount(bothPassed)}</td>
            {renderDisagreementCell(onlyConfidentPassed)}
          </tr>
          <tr>
            <th scope="row">Confident failed</th>
            {renderDisagreementCell(onlyPatronusPassed)}
            <td>{formatCount(bothFailed)}</td>
          </tr>
        </tbody>
      </table>
      <p class="spread">
        {disagreements > 0 ? (
          <Link to={{ ...view, disagreements: true }}>Read {pluralize(disagreements, 'disagreement')}</Link>
        ) : (
          `None among the ${pluralize(bothPassed + bothFailed, 'conversation')} that both judged`
        )}
        <span class="hint">{kappa !== null && `Cohen's kappa ${kappa.toFixed(2)}`}</span>
      </p>
    </>
  );
}

export function Agreement({
  evaluations: { query, summary, gaps },
  view,
}: {
  evaluations: Evaluations;
  view: View;
}) {
  return (
    <Panel title="Where the vendors disagree" query={query}>
      {summary?.linked === 0 ? (
        <Empty>
          No Patronus result is linked to these test cases yet. If none arrives, run{' '}
          <code>evalgraph check</code> to see how the app tags them.
        </Empty>
      ) : (
        summary && (
          <>
            {gaps.length > 0 && (
              <p class="headline">
                <Badge status="PARTIAL" /> Patronus has judged {formatCoverageGaps(gaps)}.
              </p>
            )}
            <Matrix summary={summary} view={view} />
          </>
        )
      )}
    </Panel>
  );
}
