import type { Registry } from '@prometheus-io/client';
import { PRODUCTION_FINDING_KINDS } from '../analytics/production/review.ts';
import { createGauge, MAX_SERIES_ITEMS, setState, toLabel, type ReviewExporter } from './gauges.ts';

const STATUSES = ['OK', 'ALERT', 'NO_DATA', 'ERROR'];

const QUERY = /* GraphQL */ `
  query MonitorProduction {
    review: productionReview {
      status
      findings {
        kind
        since
        criterion {
          app
          criteria
        }
        segment {
          key
          value
        }
      }
      criteria {
        app
        criteria
        count
        reference {
          rate
        }
        current {
          rate
        }
        findings {
          kind
        }
      }
    }
  }
`;

interface CriterionName {
  app: string | null;
  criteria: string;
}

interface Review {
  status: string;
  findings: {
    kind: string;
    since: string;
    criterion: CriterionName;
    segment: { key: string; value: string } | null;
  }[];
  criteria: (CriterionName &
    Record<'reference' | 'current', { rate: number | null }> & { count: number; findings: unknown[] })[];
}

/** `app` is a common target label, which Prometheus would rename ours to avoid. */
const NAME_LABELS = ['patronus_app', 'criteria'] as const;

const toNameLabels = ({ app, criteria }: CriterionName) => ({
  patronus_app: toLabel(app),
  criteria: toLabel(criteria),
});

export function createProductionExporter(registry: Registry): ReviewExporter<Review> {
  const status = createGauge(
    registry,
    'production_status',
    "1 for the last refresh's status, and 0 for the others.",
    'status',
  );
  const findingCount = createGauge(
    registry,
    'production_findings',
    'How many findings of this kind.',
    'kind',
  );
  const since = createGauge(
    registry,
    'production_finding_since_timestamp_seconds',
    'When a finding began. It has a series only while it lasts.',
    ...NAME_LABELS,
    'kind',
    'segment',
  );
  const passRatio = createGauge(
    registry,
    'production_pass_ratio',
    'The pass rate in the reference or current period.',
    ...NAME_LABELS,
    'period',
  );
  const resultCount = createGauge(
    registry,
    'production_results',
    'How many results in the current period.',
    ...NAME_LABELS,
  );

  return {
    query: QUERY,
    exportError: () => setState(status, STATUSES, 'ERROR'),
    exportData(review) {
      const { findings = [], criteria = [] } = review ?? {};
      setState(status, STATUSES, review?.status ?? 'NO_DATA');
      for (const kind of PRODUCTION_FINDING_KINDS) {
        findingCount.set({ kind }, findings.filter((finding) => finding.kind === kind).length);
      }
      for (const gauge of [since, passRatio, resultCount]) gauge.reset();
      for (const finding of findings.slice(0, MAX_SERIES_ITEMS)) {
        const segment = toLabel(finding.segment && `${finding.segment.key}=${finding.segment.value}`);
        since.set(
          { ...toNameLabels(finding.criterion), kind: finding.kind, segment },
          Date.parse(finding.since) / 1000,
        );
      }
      const ranked = criteria.toSorted((a, b) => b.findings.length - a.findings.length || b.count - a.count);
      for (const criterion of ranked.slice(0, MAX_SERIES_ITEMS)) {
        resultCount.set(toNameLabels(criterion), criterion.count);
        for (const period of ['reference', 'current'] as const) {
          const { rate } = criterion[period];
          if (rate !== null) passRatio.set({ ...toNameLabels(criterion), period }, rate);
        }
      }
    },
  };
}
