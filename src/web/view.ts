import { useSyncExternalStore } from 'preact/compat';
import { parseSearch, toParameters, type Parameter } from './url-parameters.ts';

/** Days as YYYY-MM-DD. An empty bound is open. */
export interface DateRange {
  from: string;
  to: string;
}

export interface Hotspot {
  from?: string;
  expected?: string;
  actual?: string;
}

/** The production view. Without `criterion`, it shows all of them. */
export interface ProductionView {
  criterion?: string;
  app?: string;
  segment?: { key: string; value: string };
  /** The text that the listed failures contain. */
  search?: string;
}

/** The page's complete state. It is stored only in the URL, so any view can be shared or restored by Back. */
export interface View {
  /** Excludes every other property. */
  production?: ProductionView;
  journey?: string;
  /** Two or more journeys, to which the project's review is restricted. */
  journeys?: string[];
  /** The candidate, as the id of one of its runs or as an identifier. */
  release?: string;
  /** The baseline, named in the same way. */
  baseline?: string;
  /** Which of `release` and `baseline` name one run to review without its shards and retries. */
  exact?: string[];
  /** The review's `policy` argument, as JSON. */
  policy?: string;
  window?: DateRange;
  /** Shows the history view, with this many releases. */
  history?: number;
  /** A run id of the release that was displayed when the drawer opened. It applies until the drawer closes. */
  pinned?: string;
  /** At most one of the next five selects a list of test cases. */
  finding?: string;
  disagreements?: boolean;
  state?: string;
  path?: string[];
  hotspot?: Hotspot;
  failedOnly?: boolean;
  after?: string;
  testCase?: string;
  /** A test case to show beside `testCase`. */
  beside?: string;
}

/** Navigates without a page load. With `replace`, the current history entry is replaced. */
export function navigate(view: View, { replace = false } = {}): void {
  const current = parseSearch(location.search);
  // A replacement is not the user's action, so it must not dismiss the notice of ignored parameters.
  const href = toHref(view, replace ? current.ignoredParameters : []);
  history[replace ? 'replaceState' : 'pushState'](null, '', href);
  dispatchEvent(new PopStateEvent('popstate'));
  if (getPageKey(view) !== getPageKey(current.view)) scrollTo(0, 0);
}

const getPageKey = ({ journey, history, production }: View) =>
  JSON.stringify([journey, !history, production && [production.app, production.criterion]]);

export function toHref(view: View, extraParameters: Parameter[] = []): string {
  const search = new URLSearchParams([...toParameters(view), ...extraParameters]).toString();
  return search ? `?${search}` : location.pathname;
}

export function onNavigation(listener: () => void) {
  addEventListener('popstate', listener);
  return () => removeEventListener('popstate', listener);
}

export const useLocation = () => parseSearch(useSyncExternalStore(onNavigation, () => location.search));

/** The arguments of the review in `view`, which apply to the project and to any journey. */
export const toReviewView = ({ release, baseline, exact, policy }: View): View => ({
  release,
  baseline,
  exact,
  policy,
});

/** The same journey at another `release`, or at the newest. The baseline applied to the previous candidate. */
export const toReleaseView = ({ journey, policy }: View, release?: string): View => ({
  journey,
  policy,
  release,
});

/** The same view with no list or conversation open. */
export function toOverview(view: View): View {
  const { journey, window, history, pinned } = view;
  return { ...toReviewView(view), journey, window, history, pinned };
}

export const hasList = ({ finding, state, path, hotspot, disagreements }: View) =>
  Boolean(finding ?? state ?? path ?? hotspot ?? disagreements);

export const hasDrawer = (view: View) => hasList(view) || view.testCase !== undefined;
