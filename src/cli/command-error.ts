/** An expected failure, which a command reports by its message. Any other thrown value is a bug. */
export class CommandError extends Error {
  override name = 'CommandError';
}

/** Returns the code of a failed system call, such as ENOENT. The full message can contain a secret. */
export function getErrorCode(error: unknown): string {
  const { cause, code, name } = error as NodeJS.ErrnoException;
  if (cause instanceof Error) return getErrorCode(cause);
  return typeof code === 'string' ? code : name;
}

/** Compares `name`, since importing `SettingsError` would make every command load the settings schema. */
export const isExpectedError = (error: unknown): error is Error =>
  error instanceof CommandError || (error instanceof Error && error.name === 'SettingsError');

/** Returns a message that is safe to publish: that of an unexpected error may contain a prompt or a key. */
export const getPublicMessage = (error: unknown) =>
  isExpectedError(error) ? error.message : 'Unexpected error.';
