import type { ComponentChildren } from 'preact';
import type { ResponseError } from '../api/gateway.ts';
import type { QueryState } from '../api/use-gateway-query.ts';
import { NewTabLink } from './link.tsx';
import { StaleBadge } from './time.tsx';

export const isNotConfigured = ({ extensions }: ResponseError) => extensions?.code === 'NOT_CONFIGURED';

/** Shows each distinct message once, since one failure can null many fields. */
export function ErrorNotice({
  query: { errors, retry },
}: {
  query: Pick<QueryState<unknown>, 'errors' | 'retry'>;
}) {
  if (errors.length === 0) return null;
  return (
    <div class="notice" role="alert">
      <div>
        {[...new Set(errors.map(({ message }) => message))].map((message) => (
          <p key={message}>{message}</p>
        ))}
      </div>
      {!errors.every(isNotConfigured) && <button onClick={retry}>Try again</button>}
    </div>
  );
}

export const Loading = () => (
  <p class="loading" role="status">
    Loading…
  </p>
);

export const Empty = ({ children }: { children: ComponentChildren }) => <p class="empty">{children}</p>;

interface PanelProps {
  title: string;
  /** The accessible name, where `title` is not unique. */
  label?: string;
  hint?: ComponentChildren;
  class?: string;
  query: QueryState<unknown>;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

/** The frame for one query: its data, age, errors and GraphiQL link. Placeholder data is dimmed. */
export function Panel({ title, label = title, hint, query, actions, children, ...rest }: PanelProps) {
  return (
    <section class={`panel ${rest.class ?? ''}`} aria-label={label} aria-busy={query.isPlaceholder}>
      <header>
        <h2 dir="auto">{title}</h2>
        <span class="hint">{query.isPlaceholder ? 'Loading…' : hint}</span>
        <StaleBadge of={query} />
        {actions}
        <NewTabLink href={query.graphiqlUrl} label={`Open in GraphiQL: ${label}`}>
          GraphiQL
        </NewTabLink>
      </header>
      <ErrorNotice query={query} />
      {query.isLoading ? <Loading /> : children}
    </section>
  );
}
