import { diffWordsWithSpace, type Change } from 'diff';
import { useMemo, useState } from 'preact/hooks';

/** Myers's algorithm is quadratic for unrelated texts. After this timeout, the diff is one deletion and one insertion. */
const DIFF_TIMEOUT_MS = 200;
/** The characters that a collapsed diff shows at each end of a part. */
const CONTEXT_LENGTH = { unchanged: 50, changed: 150 };
const MAX_COLLAPSED_PART_COUNT = 24;

type DiffPart = Omit<Change, 'count'>;

/** Merges changes that only spaces separate into one deletion and one insertion, so that a phrase is not interleaved. */
function mergeAdjacentChanges(parts: DiffPart[]): DiffPart[] {
  const merged: DiffPart[] = [];
  let pending: DiffPart[] = [];
  function flushPending() {
    for (const added of [false, true]) {
      const value = pending.flatMap((part) => (part[added ? 'removed' : 'added'] ? [] : part.value)).join('');
      if (value) merged.push({ value, added, removed: !added });
    }
    pending = [];
  }
  for (const [index, part] of parts.entries()) {
    const isSeparator = part.value === ' ' && index > 0 && index < parts.length - 1;
    if (part.added || part.removed || isSeparator) {
      pending.push(part);
    } else {
      flushPending();
      merged.push(part);
    }
  }
  flushPending();
  return merged;
}

const computeDiff = (before: string, after: string) =>
  mergeAdjacentChanges(
    diffWordsWithSpace(before, after, { timeout: DIFF_TIMEOUT_MS }) ?? [
      { value: before, removed: true, added: false },
      { value: after, removed: false, added: true },
    ],
  );

function collapsePart(part: DiffPart, index: number, parts: DiffPart[]): DiffPart {
  const isChanged = part.added || part.removed;
  const length = isChanged ? CONTEXT_LENGTH.changed : CONTEXT_LENGTH.unchanged;
  if (part.value.length <= 3 * length) return part;
  const head = isChanged || index > 0 ? part.value.slice(0, length).replace(/\s\S*$/, '') : '';
  const tail = isChanged || index < parts.length - 1 ? part.value.slice(-length).replace(/^\S*\s/, '') : '';
  return { ...part, value: `${head}${head && ' '}…${tail && ' '}${tail}` };
}

/** A word diff of `before` and `after`. Long parts are elided until it is expanded. */
export function TextDiff({ before, after }: { before: string; after: string }) {
  const [isExpanded, setIsExpanded] = useState(false);
  const parts = useMemo(() => computeDiff(before, after), [before, after]);
  const collapsed = parts.map(collapsePart).slice(0, MAX_COLLAPSED_PART_COUNT);
  const isElided = parts.some((part, index) => part !== collapsed[index]);
  return (
    <div class="text-diff">
      <p class="prose" dir="auto">
        {(isExpanded ? parts : collapsed).map(({ value, added, removed }, index) =>
          added ? <ins key={index}>{value}</ins> : removed ? <del key={index}>{value}</del> : value,
        )}
        {!isExpanded && collapsed.length < parts.length && ' …'}
      </p>
      {isElided && (
        <button class="quiet" aria-expanded={isExpanded} onClick={() => setIsExpanded(!isExpanded)}>
          {isExpanded ? 'Show less' : 'Show all'}
        </button>
      )}
    </div>
  );
}
