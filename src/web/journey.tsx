import { useEffect, useLayoutEffect } from 'preact/hooks';
import { graphql } from './api/graphql.ts';
import { hasCode } from './api/gateway.ts';
import type { Journeys } from './api/journeys.ts';
import { containsRun, getReleaseName, useReleases, type Releases } from './api/releases.ts';
import { useReview } from './api/review.ts';
import { formatWindow, toWindow, validateWindow, type Scope } from './api/scope.ts';
import { mergeErrors, useGatewayQuery } from './api/use-gateway-query.ts';
import { Badge } from './components/badge.tsx';
import { IgnoredParametersNotice, ReviewArgumentsNotice } from './components/link-notices.tsx';
import { Link, NewTabLink } from './components/link.tsx';
import { NewerRelease } from './components/newer-release.tsx';
import { Empty, ErrorNotice, Loading } from './components/panel.tsx';
import { Drawer } from './drill-down/drawer.tsx';
import { getDisplayName } from './format.ts';
import { History } from './history/history.tsx';
import { PageHeader } from './page-header.tsx';
import { Overview } from './panels/overview.tsx';
import { Review } from './panels/review.tsx';
import { JourneyIdForm, JourneyPicker, ScopePicker } from './pickers.tsx';
import { DEFAULT_HISTORY_LENGTH } from './url-parameters.ts';
import { hasDrawer, navigate, toOverview, toReviewView, type DateRange, type View } from './view.ts';

const DesignQuery = graphql(`
  query Design($journey: ID!) {
    journey(id: $journey) {
      name
      description
      states {
        id
        name
      }
    }
  }
`);

function WindowError({ view, window }: { view: View; window: DateRange }) {
  const error = validateWindow(window);
  const swapped = { from: window.to, to: window.from };
  if (!error) return null;
  return (
    <p class="notice" role="alert">
      {error} {!validateWindow(swapped) && <Link to={{ ...view, window: swapped }}>Swap them</Link>}
    </p>
  );
}

/** Replaces the panels while no release is resolved. */
function NoRelease({ view, releases: { query, list } }: { view: View; releases: Releases }) {
  if (query.isLoading) return <Loading />;
  if (query !== list.query || hasCode(query.errors, 'NOT_FOUND')) return null;
  if (list.nodes)
    return <Empty>This journey has not been tested yet, or only in cancelled runs or on branches.</Empty>;
  return (
    <Empty>
      The newest release is unknown without Confident's list of runs. Wait for it, or{' '}
      <Link to={{ journey: view.journey, window: { from: '', to: '' } }}>pool all runs</Link>.
    </Empty>
  );
}

function Tabs({ view }: { view: View }) {
  const overview = { ...toOverview(view), pinned: undefined };
  return (
    <nav class="tabs" aria-label="Views">
      <Link to={{ ...overview, history: undefined }} aria-current={!view.history && 'page'}>
        Overview
      </Link>
      <Link
        to={{ ...overview, history: view.history ?? DEFAULT_HISTORY_LENGTH }}
        aria-current={Boolean(view.history) && 'page'}
      >
        History
      </Link>
    </nav>
  );
}

interface JourneyProps {
  view: View & { journey: string };
  journeys: Journeys;
  onRunningChange: (isRunning: boolean) => void;
}

export function Journey({ view, journeys, onRunningChange }: JourneyProps) {
  const { journey, window } = view;
  const design = useGatewayQuery(DesignQuery, { journey }, { isPolled: false });
  const releases = useReleases(view);
  const { pooled } = releases;
  const { release, runId } = releases;
  const reviewState = useReview(view, runId);

  const scope: Scope = window
    ? {
        journey,
        pooled: true,
        poolsReleases: !pooled.poolsRuns,
        poolsRuns: pooled.poolsRuns,
        window: toWindow(window),
      }
    : { journey, pooled: false, poolsReleases: false, poolsRuns: false, run: runId };
  const set = window ? pooled.set : release;
  const scopeName = window
    ? formatWindow(window, pooled.releases?.length)
    : release && getReleaseName(release);
  const isRunning = (window ? (pooled.releases ?? []) : [release]).some(
    (item) => item?.status === 'IN_PROGRESS',
  );
  const status = isRunning ? 'IN_PROGRESS' : !window && release?.status;
  useEffect(() => onRunningChange(isRunning), [isRunning, onRunningChange]);

  // Without `pinned`, an open list would switch to the next release as soon as that one starts.
  const needsPin =
    hasDrawer(view) && !view.pinned && release !== undefined && !containsRun(release, view.release);
  useLayoutEffect(() => {
    if (needsPin) navigate({ ...view, pinned: runId }, { replace: true });
  });

  const listed = journeys.data?.journeys;
  const { name, description, states } = design.data?.journey ?? {};
  const title = getDisplayName({
    id: journey,
    name: name ?? listed?.find(({ id }) => id === journey)?.name ?? null,
  });
  useEffect(() => void (document.title = `${title} · evalgraph`), [title]);

  function renderContent() {
    const props = { view, releases, reviewState };
    if (set?.outcomes.total === 0 && window)
      return (
        <Empty>
          {pooled.poolsRuns
            ? 'No test case was updated in this window.'
            : 'No mainline release began in this window.'}
        </Empty>
      );
    if (!set)
      return window ? pooled.query.isLoading && <Loading /> : <NoRelease view={view} releases={releases} />;
    if (view.history) return <History key={journey} {...props} length={view.history} />;
    // A release whose runs were all cancelled has a review, but no test cases.
    if (set.outcomes.total === 0) return <Review reviewState={reviewState} view={view} />;
    return <Overview key={journey} {...props} scope={scope} />;
  }
  return (
    <>
      <PageHeader>
        {listed || journeys.isLoading ? (
          <JourneyPicker journeys={listed ?? []} view={view} />
        ) : (
          <JourneyIdForm view={view} />
        )}
        <ScopePicker view={view} releases={releases} />
      </PageHeader>
      <main>
        <div class="title">
          <Link class="crumb" to={toReviewView(view)}>
            All journeys
          </Link>
          <h1 dir="auto">{title}</h1>
          {set && <bdi class="badge scope">{scopeName}</bdi>}
          {status && status !== 'COMPLETED' && <Badge status={status} />}
          <p class="hint">
            <bdi>{description}</bdi>
          </p>
          <NewTabLink href={set?.url}>Open in Confident</NewTabLink>
          <Tabs view={view} />
        </div>
        <IgnoredParametersNotice />
        <ReviewArgumentsNotice />
        {window && <WindowError view={view} window={window} />}
        <ErrorNotice
          query={mergeErrors([journeys, design, pooled.query, releases.list.query, releases.query])}
        />
        {!hasDrawer(view) && <NewerRelease view={view} releases={releases} />}
        {renderContent()}
        <Drawer view={view} source={{ scope, scopeName, releases, reviewState, states: states ?? [] }} />
      </main>
    </>
  );
}
