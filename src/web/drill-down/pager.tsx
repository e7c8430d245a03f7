import { useLayoutEffect, useRef } from 'preact/hooks';
import { Link } from '../components/link.tsx';
import { formatCount } from '../format.ts';
import { navigate, type View } from '../view.ts';
import { useList, type List, type ListSource } from './list.ts';

interface PagerProps {
  noun: string;
  position: string;
  hasSteps: boolean;
  previous?: View;
  next?: View;
}

/** A link without a target is disabled but not unmounted, so that it retains focus. */
function Pager({ noun, position, hasSteps, previous, next }: PagerProps) {
  const renderStep = (label: string, to?: View) =>
    hasSteps && (
      <Link to={to} aria-label={`${label} ${noun}`}>
        {label}
      </Link>
    );
  return (
    <span class="pager">
      {renderStep('Previous', previous)}
      <span>{position}</span>
      {renderStep('Next', next)}
    </span>
  );
}

export function ListPager({ list: { page, previous, next } }: { list: List }) {
  if (!page || page.totalCount === 0) return null;
  const { offset, nodes, totalCount } = page;
  const range =
    nodes.length > 0 ? `${formatCount(offset + 1)} to ${formatCount(offset + nodes.length)}` : 'None';
  return (
    <Pager
      noun="page"
      position={`${range} of ${formatCount(totalCount)}`}
      hasSteps={nodes.length < totalCount}
      previous={previous}
      next={next}
    />
  );
}

/**
 * Steps through the conversations of `list`, and prefetches the adjacent page at either end. The list is ordered by
 * id, so the open test case has neighbours even after it stops matching the list's filter.
 */
export function ConversationPager({ view, source, list }: { view: View; source: ListSource; list: List }) {
  const { testCase: id = '' } = view;
  const nodes = list.page?.nodes ?? [];
  const index = nodes.findIndex((node) => node.id === id);
  const predecessor = nodes.findLast((node) => node.id < id);
  const successor = nodes.find((node) => node.id > id);
  const previousPage = useList(predecessor ? undefined : list.previous, source);
  const nextPage = useList(successor ? undefined : list.next, source);

  // Insertions before the open test case can shift it to a later page.
  const listedId = useRef<string>(undefined);
  if (index >= 0) listedId.current = id;
  const wasListed = listedId.current === id;
  const isShifted = wasListed && index < 0 && !successor && !list.query.isPlaceholder;
  useLayoutEffect(() => {
    if (isShifted && list.next) navigate(list.next, { replace: true });
  });
  if (!list.page || listedId.current === undefined) return null;

  const toView = (listView?: View, node?: { id: string }) => node && { ...listView, testCase: node.id };
  const getLoadedNodes = ({ query, page }: List) => (query.isPlaceholder ? undefined : page?.nodes);
  const ordinal = index < 0 ? 'None' : formatCount(list.page.offset + index + 1);
  return (
    <Pager
      noun="conversation"
      position={`${ordinal} of ${formatCount(list.page.totalCount)}`}
      hasSteps={list.page.totalCount > 1}
      previous={toView(view, predecessor) ?? toView(list.previous, getLoadedNodes(previousPage)?.at(-1))}
      next={toView(view, successor) ?? toView(list.next, getLoadedNodes(nextPage)?.[0])}
    />
  );
}
