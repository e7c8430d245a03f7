import { useEffect, useState } from 'preact/hooks';
import { clearToken, onTokenChange, getToken, saveToken } from '../token.ts';

/** Sets the token for every tab. `onSkip` is for users whose proxy adds it, or who enter it under Headers. */
export function TokenForm({ onSkip }: { onSkip: () => void }) {
  const [token, setToken] = useState(getToken);
  const [error, setError] = useState<string>();
  useEffect(() => {
    setToken(getToken());
    return onTokenChange(() => setToken(getToken()));
  }, []);

  function submitToken(event: SubmitEvent & { currentTarget: HTMLFormElement }) {
    event.preventDefault();
    setError(saveToken(new FormData(event.currentTarget).get('token') as string));
  }

  if (token !== null) {
    return (
      <p class="token">
        Every tab sends your token. <button onClick={clearToken}>Change or forget it</button>
      </p>
    );
  }
  // POST keeps the token out of the URL even if the handler does not run.
  return (
    <form class="token" method="post" onSubmit={submitToken}>
      <label>
        Bearer token <input name="token" type="password" autocomplete="off" required autofocus />
      </label>
      <button>Continue</button>
      <button type="button" onClick={onSkip}>
        Go on without one
      </button>
      <span role="alert">{error}</span>
    </form>
  );
}
