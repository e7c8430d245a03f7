import { createContext, type ComponentChildren } from 'preact';
import { useContext } from 'preact/hooks';
import { PollInterval } from './api/use-gateway-query.ts';
import { Link } from './components/link.tsx';
import { getToken } from './token.ts';

/** The actions that every page offers. It is null for the token prompt. */
export const Controls = createContext<{
  setIsLive: (isLive: boolean) => void;
  changeToken: () => void;
} | null>(null);

/** Switches between the two front pages. */
export const SectionTabs = ({ isProduction = false }) => (
  <nav class="tabs" aria-label="Sections">
    <Link to={{}} aria-current={!isProduction && 'page'}>
      Journeys
    </Link>
    <Link to={{ production: {} }} aria-current={isProduction && 'page'}>
      Production
    </Link>
  </nav>
);

export function PageHeader({ children }: { children?: ComponentChildren }) {
  const controls = useContext(Controls);
  const pollIntervalMs = useContext(PollInterval);
  return (
    <header class="page-header">
      <Link class="brand" to={{}} title="All journeys">
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <path d="M6 17 12 6l6 11" />
          <circle cx="12" cy="6" r="3.5" />
          <circle cx="6" cy="17" r="3.5" />
          <circle class="detour" cx="18" cy="17" r="3.5" />
        </svg>
        evalgraph
      </Link>
      {children}
      {controls && (
        <div class="controls">
          {getToken() !== null && (
            <button class="quiet" onClick={controls.changeToken}>
              Token
            </button>
          )}
          <label class="check">
            <input
              type="checkbox"
              checked={pollIntervalMs !== false}
              onChange={() => controls.setIsLive(!pollIntervalMs)}
            />
            Live <span class="hint">{pollIntervalMs ? `every ${pollIntervalMs / 1000} s` : 'paused'}</span>
          </label>
        </div>
      )}
    </header>
  );
}
