import { render } from 'preact';
import { onTokenChange, getToken } from '../token.ts';
import { readTabFromUrl, writeTabToUrl, type Tab } from './url-state.ts';
import { fetcher } from './fetcher.ts';
import { createStorage } from './storage.ts';
import { TokenForm } from './token-form.tsx';

/** GraphiQL as Yoga bundles it. It forwards unknown props to GraphiQL. */
declare const YogaGraphiQL: { renderYogaGraphiQL(root: Element | null, props: object): void };

interface Tabs {
  tabs: Tab[];
  activeTabIndex: number;
}

const { examples, needsToken } = JSON.parse(document.documentElement.dataset.graphiql ?? '') as {
  examples: string[];
  needsToken: boolean;
};

let isRendered = false;

function renderGraphiQL() {
  if (isRendered) return;
  isRendered = true;
  const { storage, lastActive } = createStorage(examples);
  const { query, variables } = readTabFromUrl() ?? lastActive;
  YogaGraphiQL.renderYogaGraphiQL(document.querySelector('#root'), {
    title: 'evalgraph',
    fetcher,
    storage,
    // GraphiQL activates the tab that matches both, or adds one. If omitted, either is copied from another tab.
    query: query ?? '',
    variables: variables ?? '',
    shouldPersistHeaders: false,
    onEditQuery: undefined,
    onTabChange: ({ tabs, activeTabIndex }: Tabs) => writeTabToUrl(tabs[activeTabIndex]),
  });
}

// A navigation that changes only the URL fragment does not reload the page.
addEventListener('hashchange', () => location.reload());

// A reload ends the subscriptions of the previous token, and discards its responses, schema and errors.
onTokenChange(() => {
  if (isRendered) location.reload();
  else if (getToken() !== null) renderGraphiQL();
});

if (needsToken) {
  const header = document.createElement('header');
  document.body.prepend(header);
  render(<TokenForm onSkip={renderGraphiQL} />, header);
}
// Without a token, GraphiQL would open on the error of its introspection query.
if (!needsToken || getToken() !== null) renderGraphiQL();
