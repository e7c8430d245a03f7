import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { formatCount } from '../format.ts';

interface ExpandableListProps<Item> {
  class?: string;
  items: Item[];
  collapsedCount: number;
  /** The length of the complete list, when `items` are its first pages. */
  totalCount?: number;
  /** Appends the next page to `items`. */
  loadMore?: () => void;
  /** A `useState` pair, for a parent that needs to know whether the list is expanded. */
  expansion?: [isExpanded: boolean, setIsExpanded: (isExpanded: boolean) => void];
  children: (item: Item) => ComponentChildren;
}

/** Renders the first `collapsedCount` items, and the others on request. */
export function ExpandableList<Item>(props: ExpandableListProps<Item>) {
  const { items, collapsedCount, totalCount = items.length, loadMore, children: renderItem } = props;
  const ownExpansion = useState(false);
  const [isExpanded, setIsExpanded] = props.expansion ?? ownExpansion;
  if (items.length === 0) return null;
  const isComplete = totalCount <= items.length;
  const loadedCount = `${formatCount(items.length)} of ${formatCount(totalCount)}`;
  return (
    <>
      <ol class={props.class}>{(isExpanded ? items : items.slice(0, collapsedCount)).map(renderItem)}</ol>
      {items.length > collapsedCount && (
        <p class="list-actions">
          <button aria-expanded={isExpanded} onClick={() => setIsExpanded(!isExpanded)}>
            {isExpanded
              ? 'Show fewer'
              : `Show ${isComplete ? `all ${formatCount(totalCount)}` : loadedCount}`}
          </button>
          {isExpanded && !isComplete && (
            <>
              <button onClick={loadMore}>Show more</button> <span class="hint">{loadedCount}</span>
            </>
          )}
        </p>
      )}
    </>
  );
}
