import { useState } from 'preact/hooks';

const MAX_LENGTH = 200;
const MAX_LINES = 4;

/** Truncates `text` to `MAX_LENGTH` characters and `MAX_LINES` lines until it is expanded. */
export function TruncatedText({ text, label, ...rest }: { text: string; label?: string; class?: string }) {
  const [isExpanded, setIsExpanded] = useState(false);
  const excerpt = text.slice(0, MAX_LENGTH).split('\n', MAX_LINES).join('\n');
  return (
    <div class={`truncated-text ${rest.class ?? ''}`}>
      {label && <span class="hint">{label}</span>}
      <p class="prose" dir="auto">
        {isExpanded || excerpt === text ? text : `${excerpt}…`}
      </p>
      {excerpt !== text && (
        <button class="quiet" aria-expanded={isExpanded} onClick={() => setIsExpanded(!isExpanded)}>
          {isExpanded ? 'Show less' : 'Show all'}
        </button>
      )}
    </div>
  );
}
