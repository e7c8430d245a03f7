import { DAY_MS } from '../../instant.ts';
import { toKebabCase } from '../../policy/values.ts';
import { toUnicodeEscape } from '../printing.ts';
import { isUnfinished, qualifyMetricName, type Finding, type JourneyReview, type Review } from './review.ts';

/** A suggested allowance expires, since it would also hide any later finding in its scope. */
const ALLOWANCE_DAYS = 7;

/** With no metric, these are about Confident's verdicts. An allowance that named none would cover every metric. */
const VERDICT_KINDS = ['BELOW_MINIMUM', 'VERDICTS_MISSING'];

const PLAIN_SCALAR = /^\w(?:[\w ./@-]|:\w)*(?<! )$/;

/** A JSON string is valid YAML. Escaping invisible characters keeps them out of terminals, and the value exact. */
const toYamlScalar = (value: string) =>
  PLAIN_SCALAR.test(value)
    ? value
    : JSON.stringify(value).replace(/(?! )[\p{C}\p{Z}]/gu, (character) =>
        character.split('').map(toUnicodeEscape).join(''),
      );

function toYamlEntry(fields: Record<string, string | null | undefined>): string {
  const pairs = Object.entries(fields).flatMap(([key, value]) =>
    value ? `${key}: ${toYamlScalar(value)}` : [],
  );
  return `  - { ${pairs.join(', ')} }`;
}

/** Names the release by a run id, since its identifier may name another release now or later. */
function toAcceptEntries({ candidateRuns: [run] }: JourneyReview, journeyId?: string): string[] {
  if (!run) return [];
  const comment = run.identifier ? ` # ${toYamlScalar(run.identifier.trim())}` : '';
  return [toYamlEntry({ release: run.testRunId, journey: journeyId }) + comment];
}

const toAllowEntry = (finding: Finding, journeyId: string | undefined, until: string) =>
  toYamlEntry({
    kind: toKebabCase(finding.kind),
    metric: qualifyMetricName(finding) ?? (VERDICT_KINDS.includes(finding.kind) ? 'confident' : null),
    journey: journeyId,
    until,
  });

const toSection = (key: string, entries: string[]) =>
  entries.length > 0 ? [`${key}:`, ...new Set(entries)] : [];

/**
 * Returns the YAML that would make every blocking finding of `review` non-blocking, or null if there is none.
 * `journeyIds` are the journeys to which the review was limited.
 */
export function suggestPolicy(
  { findings, journeys }: Review,
  nowMs: number,
  journeyIds?: readonly string[],
): string | null {
  const until = new Date(nowMs + ALLOWANCE_DAYS * DAY_MS).toISOString().slice(0, 10);
  const needsAcceptance = ({ blocking, isAcceptable }: Finding) => blocking && isAcceptable;
  const toAllowEntries = (scopeFindings: Finding[], journeyId?: string) =>
    scopeFindings
      .filter(({ blocking, isAcceptable }) => blocking && !isAcceptable)
      .map((finding) => toAllowEntry(finding, journeyId, until));

  // A finding of the whole review draws on every finished journey. A run may also contain other journeys, whose
  // decreases an entry with no journey would accept.
  const finished = journeys.filter((journey) => !journey.findings.some(isUnfinished));
  const isWholeProject = !journeyIds && finished.length === journeys.length;
  const acceptEntries = findings.some(needsAcceptance)
    ? finished.flatMap((journey) => toAcceptEntries(journey, isWholeProject ? undefined : journey.journey.id))
    : journeys
        .filter((journey) => journey.findings.some(needsAcceptance))
        .flatMap((journey) => toAcceptEntries(journey, journey.journey.id));
  const lines = [
    ...toSection('accept', acceptEntries),
    ...toSection('allow', [
      ...toAllowEntries(findings),
      ...journeys.flatMap((journey) => toAllowEntries(journey.findings, journey.journey.id)),
    ]),
  ];
  return lines.length > 0 ? lines.join('\n') : null;
}
