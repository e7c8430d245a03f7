import { useSyncExternalStore } from 'preact/compat';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { Link } from '../components/link.tsx';
import { IgnoredParametersNotice } from '../components/link-notices.tsx';
import { NewerRelease } from '../components/newer-release.tsx';
import { getBaselineId } from '../components/scenario-change.tsx';
import { hasDrawer, hasList, navigate, toOverview, type View } from '../view.ts';
import { Conversation } from './conversation.tsx';
import { useList, useScenarioChanges, type ListSource } from './list.ts';
import { ConversationPager, ListPager } from './pager.tsx';
import { TestCases } from './test-cases.tsx';

/** Matches when a list fits beside the map. */
export const WIDE_VIEWPORT = matchMedia('(width >= 1100px)');

function onResize(listener: () => void) {
  WIDE_VIEWPORT.addEventListener('change', listener);
  return () => WIDE_VIEWPORT.removeEventListener('change', listener);
}

/** The dialog for a list or a conversation. It is modal, except for a list in a `WIDE_VIEWPORT`. */
export function Drawer({ view, source }: { view: View; source: ListSource }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const { testCase } = view;
  const list = useList(view, source);
  const changes = useScenarioChanges(view, list, source.reviewState);
  const change = changes.findChange(testCase);
  const beside = view.beside ?? (change && getBaselineId(change));
  const isOpen = hasDrawer(view);
  const isModal = !useSyncExternalStore(onResize, () => WIDE_VIEWPORT.matches) || testCase !== undefined;

  // The browser loses the previously focused element when a dialog switches between modal and non-modal.
  const opener = useRef<HTMLElement>(undefined);
  const contentKey = testCase ?? JSON.stringify({ ...view, pinned: undefined, failedOnly: undefined });
  useLayoutEffect(() => {
    if (isOpen) opener.current = document.querySelector<HTMLElement>('.overview :focus') ?? opener.current;
  }, [contentKey]);
  useEffect(() => {
    if (isOpen) return;
    opener.current?.focus({ preventScroll: true });
    opener.current = undefined;
  }, [isOpen]);

  useLayoutEffect(() => {
    const element = dialog.current;
    if (isOpen) element?.[isModal ? 'showModal' : 'show']();
    return () => element?.close();
  }, [isOpen, isModal]);

  // On return to a list, focuses the row of the last test case. Otherwise the dialog replaces the unmounted link.
  const lastTestCase = useRef<string>(undefined);
  useLayoutEffect(() => {
    if (!dialog.current?.open) return;
    const row = dialog.current.querySelector<HTMLElement>(
      `[data-id="${CSS.escape(lastTestCase.current ?? '')}"]`,
    );
    lastTestCase.current = testCase;
    dialog.current.scrollTop = 0;
    row?.scrollIntoView({ block: 'center' });
    if (row) row.focus();
    else if (!document.activeElement?.closest('.pager')) dialog.current.focus();
  }, [contentKey]);

  const closeDrawer = () => navigate({ ...toOverview(view), pinned: undefined });
  useEffect(() => {
    const handleKeyDown = ({ key }: KeyboardEvent) => key === 'Escape' && isOpen && !isModal && closeDrawer();
    addEventListener('keydown', handleKeyDown);
    return () => removeEventListener('keydown', handleKeyDown);
  });

  return (
    <dialog
      ref={dialog}
      class={testCase ? 'drawer wide' : 'drawer'}
      aria-label={testCase ? 'Conversation' : 'Test cases'}
      tabIndex={-1}
      closedby={isModal ? 'any' : 'none'}
      // `cancel` fires only for the user's dismissal. `close` also fires on unmount, after another navigation.
      onCancel={closeDrawer}
    >
      <nav aria-label="Drill-down">
        {testCase && hasList(view) && <Link to={{ ...view, testCase: undefined }}>← Test cases</Link>}
        {testCase ? <ConversationPager view={view} source={source} list={list} /> : <ListPager list={list} />}
        <button onClick={closeDrawer}>Close</button>
      </nav>
      {isOpen && isModal && <IgnoredParametersNotice />}
      {testCase ? (
        <div class={beside ? 'side-by-side' : ''}>
          {beside && <Conversation key={beside} id={beside} journey={source.scope.journey} side="Baseline" />}
          <Conversation
            key={testCase}
            id={testCase}
            journey={source.scope.journey}
            side={beside && 'Selected'}
          />
        </div>
      ) : (
        isOpen && (
          <>
            <NewerRelease view={view} releases={source.releases} />
            <TestCases view={view} source={source} list={list} changes={changes} />
          </>
        )
      )}
    </dialog>
  );
}
