/** The page is at the gateway's root and GraphiQL at its `/graphql`, under any prefix, with or without a trailing slash. */
const root = location.pathname.replace(/\/$/, '');
const isGraphiQL = 'graphiql' in document.documentElement.dataset;
export const ENDPOINT = `${location.origin}${root}${isGraphiQL ? '' : '/graphql'}`;

const TOKEN_KEY = `${ENDPOINT} token`;
const VERSION_KEY = `${ENDPOINT} token version`;

/** Node rejects a request whose headers exceed 16 kB, and many proxies do at 8 kB. */
const MAX_TOKEN_LENGTH = 8_000;

interface Credential {
  token: string;
  version: number;
}

type Message = { type: 'request' } | { type: 'update'; credential: Credential | null };

// The token is stored only in `sessionStorage`, so the open tabs of one gateway replicate it over this channel.
const channel = new BroadcastChannel(TOKEN_KEY);
const broadcast = (message: Message) => channel.postMessage(message);
const listeners = new Set<() => void>();

/** Incremented in `localStorage` on each change. It invalidates the token of a tab that missed the broadcast. */
const getCurrentVersion = () => Number(localStorage.getItem(VERSION_KEY));

const readCredential = () => JSON.parse(sessionStorage.getItem(TOKEN_KEY) ?? 'null') as Credential | null;

const omitIfRevoked = (credential: Credential | null) =>
  credential && credential.version >= getCurrentVersion() ? credential : null;

export const getToken = () => omitIfRevoked(readCredential())?.token ?? null;

/** Also removes the responses that were persisted under the previous token, whose keys start with `ENDPOINT`. */
function storeCredential(credential: Credential | null) {
  if (credential?.version === readCredential()?.version) return;
  for (const key of Object.keys(sessionStorage)) if (key.startsWith(ENDPOINT)) sessionStorage.removeItem(key);
  if (credential) sessionStorage.setItem(TOKEN_KEY, JSON.stringify(credential));
  for (const listener of listeners) listener();
}

function publishToken(token: string | null) {
  const version = getCurrentVersion() + 1;
  const credential = token === null ? null : { token, version };
  localStorage.setItem(VERSION_KEY, String(version));
  broadcast({ type: 'update', credential });
  storeCredential(credential);
}

/** Accepts `input` with a "Bearer" prefix or quotes. Returns an error message if it cannot be a token. */
export function saveToken(input: string): string | undefined {
  const token = input
    .trim()
    .replace(/^(["'])(.*)\1$/, '$2')
    .replace(/^(authorization:\s*)?bearer\s+/i, '');
  if (token.length > MAX_TOKEN_LENGTH) return 'That is too long to be a token. Paste the token alone.';
  if (!/^[!-~]+$/.test(token)) return 'A token has no spaces or accents. Paste the token alone.';
  publishToken(token);
  return undefined;
}

export const clearToken = () => publishToken(null);

/** Calls `listener` after a change in any tab. Returns the function that unsubscribes it. */
export function onTokenChange(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

function synchronizeToken() {
  storeCredential(omitIfRevoked(readCredential()));
  if (getToken() === null) broadcast({ type: 'request' });
}

channel.onmessage = ({ data }: MessageEvent<Message>) => {
  const credential = omitIfRevoked(data.type === 'update' ? data.credential : readCredential());
  if (data.type === 'update') storeCredential(credential);
  else if (credential) broadcast({ type: 'update', credential });
};
synchronizeToken();
// A page that is restored from the back/forward cache does not run this module again.
addEventListener('pageshow', ({ persisted }) => persisted && synchronizeToken());
