import { toGraphiqlUrl } from '../api/graphiql-link.ts';
import { graphql } from '../api/graphql.ts';
import { useGatewayQuery } from '../api/use-gateway-query.ts';
import { getReleaseName, ReleaseNameFields } from '../api/releases.ts';
import { StaleBadge } from '../components/time.tsx';
import { Badge } from '../components/badge.tsx';
import { Empty, Loading, Panel, ErrorNotice } from '../components/panel.tsx';
import { DivergenceText } from '../components/state-path.tsx';
import {
  ConfidentReasons,
  EvaluationFields,
  ConfidentVerdictFields,
  PatronusExplanations,
} from './verdicts.tsx';
import { ConformanceFields, Transcript, TurnFields } from './transcript.tsx';

/** Each part is requested separately, so that the transcript never waits for Patronus or the run list. */
const ConversationQuery = graphql(
  `
    query Conversation(
      $journey: ID!
      $id: ID!
      $withTranscript: Boolean!
      $withVerdicts: Boolean!
      $withRelease: Boolean!
    ) {
      testCase(id: $id, journeyId: $journey) {
        name
        outcome
        testRunId
        ...TestCaseConformance
        release @include(if: $withRelease) {
          ...ReleaseName
        }
        conversation @include(if: $withTranscript) {
          scenario
          userDescription
          expectedOutcome
          turns {
            ...Turn
          }
          ...ConfidentVerdicts
        }
        evaluations @include(if: $withVerdicts) {
          ...Evaluation
        }
      }
    }
  `,
  [ReleaseNameFields, ConformanceFields, TurnFields, ConfidentVerdictFields, EvaluationFields],
);

const NO_PARTS = { withTranscript: false, withVerdicts: false, withRelease: false };

interface ConversationProps {
  id: string;
  journey: string;
  /** The label that distinguishes it in a side-by-side view. */
  side?: string;
}

export function Conversation({ id, journey, side }: ConversationProps) {
  const variables = { journey, id, withTranscript: true, withVerdicts: true, withRelease: true };
  const query = useGatewayQuery(ConversationQuery, { ...variables, ...NO_PARTS, withTranscript: true });
  const verdicts = useGatewayQuery(
    ConversationQuery,
    { ...variables, ...NO_PARTS, withVerdicts: true },
    { callsPatronus: true },
  );
  const { testCase } = query.data ?? {};
  const conversation = testCase?.conversation;
  const release = useGatewayQuery(
    ConversationQuery,
    { ...variables, ...NO_PARTS, withRelease: true },
    { isPolled: false },
  ).data?.testCase?.release;
  const evaluations = verdicts.data?.testCase?.evaluations;

  const toLabel = (name: string) => (side ? `${side}: ${name}` : name);
  const unavailableNotice = (
    <Empty>{query.errors.length > 0 ? 'Could not be read.' : 'Confident has not stored this yet.'}</Empty>
  );
  const details = {
    Scenario: conversation?.scenario,
    User: conversation?.userDescription,
    Expected: conversation?.expectedOutcome,
  };
  const name = testCase?.name || 'Conversation';

  return (
    <Panel
      title={name}
      label={toLabel(name)}
      hint={id}
      query={{ ...query, graphiqlUrl: toGraphiqlUrl(ConversationQuery, variables) }}
    >
      {testCase && (
        <>
          <p class="headline">
            <bdi class="badge scope">{release ? getReleaseName(release) : testCase.testRunId}</bdi>
            <Badge status={testCase.outcome} /> <Badge status={testCase.conformance.kind} />
            {testCase.conformance.divergence && <DivergenceText of={testCase.conformance.divergence} />}
          </p>
          {Object.entries(details).map(
            ([label, text]) =>
              text && (
                <p key={label} class="detail">
                  <b>{label}</b> <bdi>{text}</bdi>
                </p>
              ),
          )}
          <div class="columns">
            <section aria-label={toLabel('Transcript')}>
              <h3>Transcript</h3>
              {conversation ? (
                <Transcript
                  id={id}
                  turns={conversation.turns}
                  testCase={testCase}
                  evaluations={evaluations ?? []}
                />
              ) : (
                unavailableNotice
              )}
            </section>
            <div class="reasons">
              <section aria-label={toLabel("Confident's reasons")}>
                <h3>Confident's reasons</h3>
                {conversation ? <ConfidentReasons {...conversation} /> : unavailableNotice}
              </section>
              <section aria-label={toLabel("Patronus's verdicts")}>
                <h3>
                  Patronus's verdicts <StaleBadge of={verdicts} />
                </h3>
                <ErrorNotice query={verdicts} />
                {verdicts.isLoading && <Loading />}
                {evaluations && <PatronusExplanations id={id} evaluations={evaluations} />}
              </section>
            </div>
          </div>
        </>
      )}
    </Panel>
  );
}
