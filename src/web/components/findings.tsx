import { pluralize } from '../../format.ts';
import { getFindingKey, type Finding } from '../api/review.ts';
import { formatRate } from '../format.ts';
import type { View } from '../view.ts';
import { ExpandableList } from './expandable-list.tsx';
import { Link } from './link.tsx';
import { createTraceHandlers, type OnTrace } from './tracing.ts';

interface FindingsProps {
  findings: Finding[];
  /** The journey's view, in which a finding's test cases open. Without it, findings are not links. */
  view?: View;
  onTrace?: OnTrace;
}

function FindingRow({ finding, view, onTrace }: Omit<FindingsProps, 'findings'> & { finding: Finding }) {
  const { kind, blocking, message, baseline, candidate, stateIds } = finding;
  const testCaseCount = view ? (finding.testCases?.totalCount ?? 0) : 0;
  const className = `row finding ${blocking ? 'bad' : 'neutral'}`;
  const content = (
    <>
      <span class="icon" role="img" aria-label={blocking ? 'Blocks' : 'Does not block'}>
        {blocking ? '✕' : 'i'}
      </span>
      <span>
        {message}{' '}
        {testCaseCount > 0 && <span class="read">Read {pluralize(testCaseCount, 'test case')}</span>}
      </span>
      {kind.endsWith('_FELL') && kind !== 'SCORE_FELL' && candidate && (
        <span class="change" aria-hidden="true">
          {baseline && <span class="hint">{formatRate(baseline.rate)} → </span>}
          <strong>{formatRate(candidate.rate)}</strong>
        </span>
      )}
    </>
  );
  if (testCaseCount === 0) return <div class={className}>{content}</div>;
  return (
    <Link
      class={className}
      to={{ ...view, finding: getFindingKey(finding) }}
      {...(onTrace && createTraceHandlers(stateIds ?? [], onTrace))}
    >
      {content}
    </Link>
  );
}

const MAX_COLLAPSED_COUNT = 12;

/** Returns how many of `findings` a collapsed list shows: at least `minCount`, and up to the last that `isKey`. */
const getCollapsedCount = (findings: Finding[], minCount: number, isKey: (finding: Finding) => boolean) =>
  Math.min(Math.max(findings.findLastIndex(isKey) + 1, minCount), MAX_COLLAPSED_COUNT);

/** Messages change with the counts during a run, but only they distinguish findings about different runs. */
const getRowKey = (finding: Finding) =>
  finding.kind.startsWith('RUN_') ? finding.message : getFindingKey(finding);

function Symptoms({ cause, findings, ...rowProps }: FindingsProps & { cause: Finding }) {
  const symptoms = cause.symptoms.flatMap(
    ({ message }) => findings.find((finding) => finding.message === message) ?? [],
  );
  const isOnOtherPath = ({ stateIds }: Finding) =>
    stateIds !== null && stateIds.join() !== cause.stateIds?.join();
  if (symptoms.length === 0) return null;
  return (
    <div class="symptoms">
      <p class="hint">It also shows as</p>
      <ExpandableList items={symptoms} collapsedCount={getCollapsedCount(symptoms, 3, isOnOtherPath)}>
        {(symptom) => (
          <li key={getRowKey(symptom)}>
            <FindingRow finding={symptom} {...rowProps} />
          </li>
        )}
      </ExpandableList>
    </div>
  );
}

/** Each cause in the gateway's order, with its symptoms nested under it. */
export function Findings({ findings, ...rowProps }: FindingsProps) {
  const causes = findings.filter(({ isCause }) => isCause);
  return (
    <ExpandableList items={causes} collapsedCount={getCollapsedCount(causes, 5, ({ blocking }) => blocking)}>
      {(cause) => (
        <li key={getRowKey(cause)}>
          <FindingRow finding={cause} {...rowProps} />
          <Symptoms cause={cause} findings={findings} {...rowProps} />
        </li>
      )}
    </ExpandableList>
  );
}
