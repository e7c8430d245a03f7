import type { ResultOf } from 'gql.tada';
import { pluralize } from '../../format.ts';
import { graphql } from '../api/graphql.ts';
import { formatCount, getDisplayName, formatScore, joinParts } from '../format.ts';
import { Badge, getTone, toVerdict } from '../components/badge.tsx';
import { TruncatedText } from '../components/truncated-text.tsx';
import { Empty } from '../components/panel.tsx';
import { ExpandableList } from '../components/expandable-list.tsx';

export const ConfidentVerdictFields = graphql(`
  fragment ConfidentVerdicts on TestConversation {
    expectations {
      condition
      isRequired
      success
      reason
      evidence
    }
    metrics {
      name
      success
      score
      threshold
      reason
      error
      skipped
      flaky
    }
  }
`);

export const EvaluationFields = graphql(`
  fragment Evaluation on EvaluationResult {
    criteria
    metricName
    evaluatorId
    pass
    scoreRaw
    explanation
    evaluatedModelOutput
    turn {
      index
    }
    state {
      id
      name
    }
  }
`);

export type Evaluation = ResultOf<typeof EvaluationFields>;

interface Verdict {
  name: string;
  status: string;
  /** Shown under the name. Falsy values are omitted. */
  details: (string | false | null)[];
  reason: string | null;
  quote?: { label: string; text: string };
}

const hasFailed = ({ status }: Verdict) => status === 'FAILED';
const sortFailuresFirst = (verdicts: Verdict[]) =>
  verdicts.toSorted((a, b) => Number(hasFailed(b)) - Number(hasFailed(a)));

const toDisplayVerdict = (result: Evaluation): Verdict => ({
  name: result.criteria ?? result.metricName ?? result.evaluatorId ?? 'Unnamed',
  status: toVerdict(result.pass),
  details: [...formatScore(result.scoreRaw), result.evaluatorId],
  reason: result.explanation,
  quote: result.evaluatedModelOutput ? { label: 'Judged', text: result.evaluatedModelOutput } : undefined,
});

function Reason({ details, reason }: Verdict) {
  return (
    <>
      <p class="hint">{joinParts(details)}</p>
      <p class="prose" dir="auto">
        {reason ?? 'No reason was given.'}
      </p>
    </>
  );
}

function VerdictList({ of: verdicts }: { of: Verdict[] }) {
  return (
    <ExpandableList
      items={sortFailuresFirst(verdicts)}
      collapsedCount={Math.max(4, verdicts.filter(hasFailed).length)}
    >
      {(verdict) => (
        <li class={`verdict-card ${getTone(verdict.status)}`}>
          <p class="spread">
            <bdi class="name">{verdict.name}</bdi> <Badge status={verdict.status} />
          </p>
          <Reason {...verdict} />
          {verdict.quote && <TruncatedText class="quoted" {...verdict.quote} />}
        </li>
      )}
    </ExpandableList>
  );
}

/** The metric that aggregates a conversation's `expectations`, which are listed individually instead. */
const EXPECTATIONS_METRIC = 'Expectations';

export function ConfidentReasons({ expectations, metrics }: ResultOf<typeof ConfidentVerdictFields>) {
  const verdicts: Verdict[] = [
    ...expectations.map(({ condition, isRequired, success, reason, evidence }) => ({
      name: `${isRequired ? 'Must' : 'Must not'}: ${condition}`,
      status: toVerdict(success),
      details: ['expectation'],
      reason,
      quote: evidence ? { label: 'Evidence', text: evidence } : undefined,
    })),
    ...metrics
      .filter(({ name }) => expectations.length === 0 || name !== EXPECTATIONS_METRIC)
      .map(({ name, success, score, threshold, reason, error, skipped, flaky }) => ({
        name,
        status: skipped ? 'SKIPPED' : error ? 'ERRORED' : toVerdict(success),
        details: [...formatScore(score, threshold), flaky && 'flaky, so not counted'],
        reason: error ?? reason,
      })),
  ];
  return verdicts.length > 0 ? (
    <VerdictList of={verdicts} />
  ) : (
    <Empty>No metric has scored this conversation.</Empty>
  );
}

/** Patronus's verdicts on one turn. Only failures are expanded by default. */
export function TurnVerdicts({ evaluations }: { evaluations: Evaluation[] }) {
  return sortFailuresFirst(evaluations.map(toDisplayVerdict)).map((verdict, index) => (
    <details key={index} class={`verdict ${getTone(verdict.status)}`} open={hasFailed(verdict)}>
      <summary>
        <Badge status={verdict.status} /> <bdi>{verdict.name}</bdi>
      </summary>
      <Reason {...verdict} />
    </details>
  ));
}

export const getTurnElementId = (testCaseId: string, index: number) =>
  `turn-${index}-of-${encodeURIComponent(testCaseId)}`;

/** Links to each failing turn of the transcript, and lists the results that match no turn. */
export function PatronusExplanations({ id, evaluations }: { id: string; evaluations: Evaluation[] }) {
  if (evaluations.length === 0) return <Empty>No Patronus result is linked to this conversation yet.</Empty>;
  const matched = evaluations.flatMap(({ turn, ...result }) => (turn ? { ...result, turn } : []));
  const failed = matched.filter(({ pass }) => pass === false).sort((a, b) => a.turn.index - b.turn.index);
  const unmatched = evaluations.filter(({ turn }) => !turn);
  return (
    <>
      {matched.length > 0 && (
        <p class="hint">
          {pluralize(matched.length, 'verdict')} in the transcript, of which {formatCount(failed.length)}{' '}
          failed.
        </p>
      )}
      {failed.map((result, index) => (
        <button
          key={index}
          class="verdict-card bad"
          onClick={() => document.getElementById(getTurnElementId(id, result.turn.index))?.focus()}
        >
          <span class="spread">
            <bdi class="name">{toDisplayVerdict(result).name}</bdi> <Badge status="FAILED" />
          </span>
          {result.explanation && (
            <span class="prose" dir="auto">
              {result.explanation}
            </span>
          )}
          <span class="read">
            Turn {result.turn.index + 1}{' '}
            {result.state && (
              <>
                · <bdi>{getDisplayName(result.state)}</bdi>
              </>
            )}
          </span>
        </button>
      ))}
      {unmatched.length > 0 && (
        <p class="hint">{pluralize(unmatched.length, 'verdict')} could not be matched to one turn:</p>
      )}
      <VerdictList of={unmatched.map(toDisplayVerdict)} />
    </>
  );
}
