export interface Tab {
  query: string | null;
  variables: string | null;
}

/** A URL fragment has no practical length limit, and is not sent to the server. */
export const toUrlFragment = ({ query, variables }: Tab) =>
  `#${new URLSearchParams({ query: query ?? '', ...(variables && { variables }) }).toString()}`;

/** Also reads `?query=`, as other GraphiQL pages do. */
export function readTabFromUrl(): Tab | undefined {
  const params = new URLSearchParams(location.hash.slice(1) || location.search);
  return params.get('query') ? { query: params.get('query'), variables: params.get('variables') } : undefined;
}

/** The URL tracks the active tab, so that it can be shared and a reload restores it. */
export function writeTabToUrl(tab?: Tab) {
  if (tab) history.replaceState(null, '', location.pathname + toUrlFragment(tab));
}
