/** Matched against a name in lower snake case. A suffix match also covers `apikey` and `accesstoken`. */
const CREDENTIAL_NAME =
  /apikey|(?:key|token|secret|pass(?:word|wd|phrase|code)|pwd|userpass|credential|cookie|signature|auth(?:n|entication|ori[sz]ation)?|bearer|jwt|hmac|access_code)s?(?:_|\d|$)|(?:^|_)(?:creds?|sig|pass|pw|pat|sas|pin)(?:_|$)/;
/** Names whose value is a credential even if it is a short number, unlike `max_tokens`. */
const PASSWORD_NAME = /secret|pass|pw|pin/;
const HEADERS_NAME = /headers?(?:_|$)/;
/** Values of settings such as `max_tokens` and `pass_threshold` that no credential has. */
const LIMIT_VALUE = /^(?:-1|0\.\d+|inf|auto)$/;

/** Each pattern matches only the credential within a text. */
const CREDENTIAL_PATTERNS = [
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*/g,
  // The user information of a URL.
  /(?<=:\/\/)(?:[^\s/]+|[\w.%-]*:\S{1,256})(?=@)/g,
  // `user:password` in a DSN with no scheme, and in a curl command.
  /^[\w.-]+:[^\s/]+(?=@[\w.-]+[:/(])|(?<= (?:-u|--user) )[^\s:]+:\S+/g,
  // These header lines have several parts, and any scheme.
  /(?<=\b(?:authorization|cookie): ?)[^\s"'][^\r\n"']*/gi,
  /(?<=\b(?:Bearer|Basic) )(?![a-z]+\b)[\w.~+/=-]{8,}/g,
  // Key prefixes of common providers, and JSON Web Tokens.
  /(?<![\w.-])(?:(?:sk|pk|rk|gsk|hf|gh[opsu]|github_pat|glpat|xox[a-z]|xai)[-_]|AIza|AKIA|eyJ)[\w.-]{8,}/g,
  // A random string, such as the path segment of a webhook URL.
  /(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20,}/gi,
];
/** Follows a name: `=`, `:` or "is", with any quotes and Markdown emphasis, or the space after a `--flag`. */
const SEPARATOR = /[\\"'*`]{0,4}[ \t]{0,20}[=:][ \t*]{0,20}| is |(?<=--[\w-]{1,64}) /;
const VALUE_PREFIX = /(?:\\?["']|Bearer |Basic |Token ){0,3}/;
/** A quoted string, a literal or a call in brackets with one level of nesting, or a word. */
const VALUE =
  /(?<=")[^"]+|(?<=')[^']+|\w{0,20}[([{](?:[^()[\]{}]|[([{][^()[\]{}]{0,500}[)\]}]){0,500}[)\]}]|[^\s"'&;,]+/;
/** A name and its value in a query string, a connection string, a command, source code or prose. */
const ASSIGNMENT = new RegExp(
  `(?<![\\w-])(?=([\\w-]{1,64})((?:${SEPARATOR.source})${VALUE_PREFIX.source})(${VALUE.source}))`,
  'g',
);

const toSnakeCase = (name: string) =>
  name
    .replace(/(?<=[a-z\d])(?=[A-Z])/g, '_')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_');

function isCredential(name: string, value: unknown): boolean {
  const snakeName = toSnakeCase(name);
  if (typeof value === 'boolean' || value === null) return false;
  if (HEADERS_NAME.test(snakeName)) return true;
  const text = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
  if (LIMIT_VALUE.test(text)) return false;
  const isCount = /^[\d.]{1,7}$/.test(text);
  return CREDENTIAL_NAME.test(snakeName) && (!isCount || PASSWORD_NAME.test(snakeName));
}

/** Such as "The key: be brief" and "The key is brevity". */
function isProse(name: string, separator: string, value: string): boolean {
  if (separator === ' is ') return /^[a-z]+[.!?:]?$/i.test(value);
  return separator === ': ' && /^[a-z]{1,7}\.?$/i.test(value) && !/passw|pwd/i.test(name);
}

/** Returns the object or array that `text` encodes, or undefined. */
function parseJsonText(text: string): unknown {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return undefined;
  }
}

/**
 * Replaces credentials with numbered placeholders. Equal credentials get equal placeholders from one instance,
 * so a changed credential remains visible as a change. A hash would allow a weak password to be guessed.
 */
export class CredentialRedactor {
  readonly #placeholders = new Map<string, string>();

  /** Returns a copy of the JSON `value` of the setting `name`. Header names are preserved, and their values are not. */
  redact(name: string, value: unknown, isInCredential = false): unknown {
    const isSecret = isInCredential || isCredential(name, value);
    if (typeof value === 'string' || typeof value === 'number') {
      if (isSecret) return this.#getPlaceholder(String(value));
      return typeof value === 'string' ? this.#redactString(value) : value;
    }
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) {
      // In `["api_key", "…"]` and `["run", "--api-key", "…"]`, an item names the next.
      return value.map((item, index) => {
        const previous: unknown = value[index - 1];
        const isLabel = typeof previous === 'string' && (value.length === 2 || previous.startsWith('--'));
        return this.redact(isLabel ? previous : '', item, isSecret);
      });
    }
    // In `{ name: "api_key", value: "…" }`, a sibling names the value.
    const entries = Object.entries(value as Record<string, unknown>);
    const label = entries.find(([key]) => /^(?:name|key)$/i.test(key))?.[1];
    return Object.fromEntries(
      entries.map(([key, item]) => [
        this.#redactText(key),
        this.redact(/^value$/i.test(key) && typeof label === 'string' ? label : key, item, isSecret),
      ]),
    );
  }

  /** JSON text is redacted by its structure, and keeps its formatting if it has no credential. */
  #redactString(text: string): string {
    const parsed = parseJsonText(text);
    if (parsed === undefined) return this.#redactText(text);
    const redacted = JSON.stringify(this.redact('', parsed));
    return redacted === JSON.stringify(parsed) ? text : redacted;
  }

  #redactText(text: string): string {
    const ranges = CREDENTIAL_PATTERNS.flatMap((pattern) =>
      Array.from(text.matchAll(pattern), ({ index, 0: match }) => ({ start: index, length: match.length })),
    );
    for (const { index, 1: name = '', 2: separator = '', 3: value = '' } of text.matchAll(ASSIGNMENT)) {
      if (isProse(name, separator, value) || !isCredential(name, value)) continue;
      ranges.push({ start: index + name.length + separator.length, length: value.length });
    }

    let [redacted, offset] = ['', 0];
    for (const { start, length } of ranges.sort((a, b) => a.start - b.start || b.length - a.length)) {
      if (start >= offset) {
        redacted += text.slice(offset, start) + this.#getPlaceholder(text.slice(start, start + length));
      }
      offset = Math.max(offset, start + length);
    }
    return redacted + text.slice(offset);
  }

  #getPlaceholder(credential: string): string {
    return this.#placeholders.getOrInsert(credential, `[secret ${this.#placeholders.size + 1}]`);
  }
}
