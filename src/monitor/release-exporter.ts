import type { Registry } from '@prometheus-io/client';
import { createGauge, MAX_SERIES_ITEMS, setState, toLabel, type ReviewExporter } from './gauges.ts';

const DECISIONS = ['PASS', 'HOLD', 'PENDING', 'NO_DATA', 'ERROR'];

const QUERY = /* GraphQL */ `
  query MonitorRelease {
    review: releaseReview {
      decision
      findings {
        kind
        blocking
      }
      journeys {
        journey {
          id
        }
        decision
        findings {
          kind
          blocking
        }
      }
    }
  }
`;

interface Verdict {
  decision: string | null;
  findings: { kind: string; blocking: boolean }[];
}

interface Review extends Verdict {
  /** Those that need attention come first. */
  journeys: (Verdict & { journey: { id: string } })[];
}

export function createReleaseExporter(registry: Registry): ReviewExporter<Review> {
  const decision = createGauge(
    registry,
    'release_decision',
    "1 for the last refresh's decision, and 0 for the others.",
    'decision',
  );
  const blockingCount = createGauge(
    registry,
    'release_blocking_findings',
    'How many findings of this kind hold the newest releases. A kind with none has no series.',
    'kind',
  );
  const journeyHeld = createGauge(
    registry,
    'release_journey_held',
    "1 if the journey's newest release is held, else 0.",
    'journey',
  );

  return {
    query: QUERY,
    exportError: () => setState(decision, DECISIONS, 'ERROR'),
    exportData(review) {
      const { findings = [], journeys = [] } = review ?? {};
      setState(decision, DECISIONS, review?.decision ?? 'NO_DATA');
      for (const gauge of [blockingCount, journeyHeld]) gauge.reset();
      for (const { kind, blocking } of [...findings, ...journeys.flatMap((journey) => journey.findings)]) {
        if (blocking) blockingCount.inc({ kind });
      }
      for (const verdict of journeys.slice(0, MAX_SERIES_ITEMS)) {
        journeyHeld.set({ journey: toLabel(verdict.journey.id) }, Number(verdict.decision === 'HOLD'));
      }
    },
  };
}
