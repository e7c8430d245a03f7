import type { AnchorHTMLAttributes, ComponentChildren } from 'preact';
import { navigate, toHref, type View } from '../view.ts';

export const isPlainClick = ({ metaKey, ctrlKey, shiftKey, altKey }: MouseEvent) =>
  !(metaKey || ctrlKey || shiftKey || altKey);

/** An anchor that navigates without a page load on a plain click. Without `to`, it is disabled but retains focus. */
export function Link({
  to,
  ...attributes
}: { to: View | undefined } & Omit<AnchorHTMLAttributes, 'role' | 'href'>) {
  // `tabIndex` is the same in both states, or Chromium would blur the anchor when `href` is removed.
  if (!to) return <a {...attributes} role="link" aria-disabled tabIndex={0} />;
  function handleClick(event: MouseEvent) {
    if (!to || !isPlainClick(event)) return;
    event.preventDefault();
    navigate(to);
  }
  return <a {...attributes} href={toHref(to)} tabIndex={0} onClick={handleClick} />;
}

/** `href` can come from a vendor, so any scheme other than http and https renders nothing. */
export function NewTabLink(props: { href?: string | null; label?: string; children: ComponentChildren }) {
  if (!props.href || !/^https?:\/\//i.test(props.href)) return null;
  return (
    <a class="quiet" href={props.href} aria-label={props.label} target="_blank" rel="noreferrer">
      {props.children} <span aria-hidden="true">↗</span>
    </a>
  );
}
