import { QueryCache, QueryClient, QueryClientProvider } from '@tanstack/preact-query';
import type { ComponentChildren } from 'preact';
import { useEffect, useErrorBoundary, useState } from 'preact/hooks';
import { UnauthorizedError } from './api/gateway.ts';
import { useJourneys } from './api/journeys.ts';
import { PollInterval } from './api/use-gateway-query.ts';
import { isNotConfigured } from './components/panel.tsx';
import { Journey } from './journey.tsx';
import { Controls } from './page-header.tsx';
import { Production } from './production/production.tsx';
import { Project } from './project/project.tsx';
import { TokenPrompt } from './token-prompt.tsx';
import { onTokenChange } from './token.ts';
import { IDLE_INTERVAL_MS, usePollInterval } from './use-poll-interval.ts';
import { toParameters } from './url-parameters.ts';
import { useLocation } from './view.ts';

function Pages({ isLive }: { isLive: boolean }) {
  const { view, isJourneyPage } = useLocation();
  const journeys = useJourneys();
  const [isRunning, setIsRunning] = useState(false);
  const journeyIntervalMs = usePollInterval(isRunning);

  const hasJourneys = !journeys.errors.some(isNotConfigured);
  if (view.production || (!hasJourneys && toParameters(view).length === 0))
    return <Production view={view.production ?? {}} hasJourneys={hasJourneys} />;

  // A link to a journey's view that names no journey means the first.
  const journey = isJourneyPage ? (view.journey ?? journeys.data?.journeys?.[0]?.id) : undefined;
  return (
    <PollInterval.Provider value={isLive && (journey === undefined ? IDLE_INTERVAL_MS : journeyIntervalMs)}>
      {journey === undefined ? (
        <Project view={view} journeys={journeys} />
      ) : (
        <Journey view={{ ...view, journey }} journeys={journeys} onRunningChange={setIsRunning} />
      )}
    </PollInterval.Provider>
  );
}

/** Shows a notice for a rendering error, which would otherwise leave the page blank. */
function ErrorBoundary({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary(reportError) as [unknown, unknown];
  if (!error) return children;
  return (
    <main>
      <div class="notice" role="alert">
        The page could not show this view.
        <button onClick={() => location.reload()}>Reload</button>
      </div>
    </main>
  );
}

export function App() {
  const [prompt, setPrompt] = useState<'unauthorized' | 'requested'>();
  const [isLive, setIsLive] = useState(true);
  const [client] = useState(
    () =>
      new QueryClient({
        queryCache: new QueryCache({
          onError(error) {
            if (error instanceof UnauthorizedError) setPrompt('unauthorized');
          },
        }),
        // The gateway has already retried the vendors, and on loopback it is reachable while the browser is offline.
        defaultOptions: { queries: { retry: false, networkMode: 'always', gcTime: 900_000 } },
      }),
  );

  // Responses that were fetched with one token are discarded with it.
  useEffect(
    () =>
      onTokenChange(() => {
        void client.resetQueries();
        setPrompt(undefined);
      }),
    [client],
  );

  if (prompt)
    return <TokenPrompt isUnauthorized={prompt === 'unauthorized'} onDone={() => setPrompt(undefined)} />;
  return (
    <QueryClientProvider client={client}>
      <Controls.Provider value={{ setIsLive, changeToken: () => setPrompt('requested') }}>
        <PollInterval.Provider value={isLive && IDLE_INTERVAL_MS}>
          <ErrorBoundary>
            <Pages isLive={isLive} />
          </ErrorBoundary>
        </PollInterval.Provider>
      </Controls.Provider>
    </QueryClientProvider>
  );
}
