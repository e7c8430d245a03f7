import type { TargetedSubmitEvent } from 'preact';

/** Prevents the default submission, and calls `callback` with a getter for the form's trimmed text fields. */
export const createSubmitHandler =
  (callback: (getField: (name: string) => string) => void) =>
  (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    callback((name) => (form.get(name) as string).trim());
  };
