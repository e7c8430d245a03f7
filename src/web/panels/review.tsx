import { pluralize } from '../../format.ts';
import type { ReviewState } from '../api/review.ts';
import { Badge, getTone } from '../components/badge.tsx';
import { Findings } from '../components/findings.tsx';
import { Panel } from '../components/panel.tsx';
import { ReleaseLabel } from '../components/release.tsx';
import type { OnTrace } from '../components/tracing.ts';
import type { View } from '../view.ts';

interface ReviewProps {
  reviewState: ReviewState;
  view: View;
  onTrace?: OnTrace;
}

export function Review({ reviewState: { query, review }, view, onTrace }: ReviewProps) {
  return (
    <Panel
      title="Review"
      hint={view.window ? "of the window's newest release" : 'of this journey alone'}
      class={`review ${getTone(review?.decision ?? '')}`}
      query={query}
    >
      {review && (
        <>
          <p class="headline">
            <Badge status={review.decision} />
            <span>
              {review.candidate && <ReleaseLabel release={review.candidate.release} />}
              {review.baseline && (
                <>
                  {' against '}
                  <ReleaseLabel release={review.baseline.release} />
                </>
              )}
              {review.history.length > 1 && (
                <span class="hint"> and a history of {pluralize(review.history.length, 'release')}</span>
              )}
            </span>
          </p>
          {review.findings.length === 0 && (
            <p class="hint">
              No findings: nothing fell by more than chance explains, and nothing is missing.
            </p>
          )}
          <Findings findings={review.findings} view={view} onTrace={onTrace} />
        </>
      )}
    </Panel>
  );
}
