/** Quotes around an entire value, optionally followed by a comment. A JSON value may contain more quotes. */
const QUOTED = /^(["'`])(\{.*\}|(?:(?!\1).)*)\1(?:\s+#.*)?$/s;

/** Removes the quotes from `text` as a shell or dotenv would. `docker --env-file` preserves them. */
export const unquote = (text: string) => text.trim().replace(QUOTED, '$2').trim();
