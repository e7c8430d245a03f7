import { useState } from 'preact/hooks';
import { PageHeader } from './page-header.tsx';
import { createSubmitHandler } from './components/form.ts';
import { clearToken, getToken, saveToken } from './token.ts';

interface TokenPromptProps {
  /** Whether the gateway responded with HTTP 401. Otherwise the user opened the prompt. */
  isUnauthorized: boolean;
  onDone: () => void;
}

export function TokenPrompt({ isUnauthorized, onDone }: TokenPromptProps) {
  const [inputError, setInputError] = useState<string>();
  const hasToken = getToken() !== null;
  const error = inputError ?? (isUnauthorized && hasToken && 'The last token was refused, or has expired.');

  function submitToken(input: string) {
    const message = saveToken(input);
    setInputError(message);
    if (!message) onDone();
  }
  return (
    <>
      <PageHeader />
      <main>
        {/* POST keeps the token out of the URL even if the handler does not run. */}
        <form
          class="panel token"
          method="post"
          onSubmit={createSubmitHandler((getField) => submitToken(getField('token')))}
        >
          <h1>{isUnauthorized ? 'This gateway needs a token' : 'Change the token'}</h1>
          <p class="hint">It is kept until you close this gateway's tabs, and sent nowhere else.</p>
          {error && (
            <p class="notice" role="alert">
              {error}
            </p>
          )}
          <label>
            Bearer token
            <input name="token" type="password" autocomplete="off" required ref={focusInput} />
          </label>
          <p class="buttons">
            <button class="primary">Continue</button>
            {hasToken && (
              <button type="button" onClick={clearToken}>
                Forget the token
              </button>
            )}
            {!isUnauthorized && (
              <button type="button" onClick={onDone}>
                Cancel
              </button>
            )}
          </p>
        </form>
      </main>
    </>
  );
}

const focusInput = (input: HTMLInputElement | null) => input?.focus();
