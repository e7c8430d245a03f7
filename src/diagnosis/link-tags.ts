import { pluralize } from '../format.ts';
import { quote } from '../errors.ts';
import type { Link } from '../loaders/link.ts';
import type { EvaluationResult } from '../vendors/patronus/wire.ts';
import type { OnResult } from './check-result.ts';

const MAX_EXAMPLES = 5;

const normalize = (text: string) => text.toLowerCase().replace(/[\s_-]/g, '');

/** Warns of tags in `newest` that differ from a link only in case or spacing. Links need an exact match. */
export function checkLinkTags(
  onResult: OnResult,
  link: Link,
  newest: readonly EvaluationResult[],
  testCases: readonly { id: string }[],
): void {
  const ids = new Set(testCases.map(({ id }) => id));
  const normalizedIds = new Set([...ids].map(normalize));
  const nearKeys = newest
    .filter((result) => link.testCaseIdOf(result) === undefined)
    .flatMap(
      ({ tags }) => Object.keys(tags ?? {}).find((key) => normalize(key) === normalize(link.tag)) ?? [],
    );
  const nearIds = newest
    .flatMap((result) => link.testCaseIdOf(result) ?? [])
    .filter((id) => !ids.has(id) && normalizedIds.has(normalize(id)));

  function warn(subject: string, misses: string[], expected: string) {
    if (misses.length === 0) return;
    const examples = [...new Set(misses)].sort().slice(0, MAX_EXAMPLES).map(quote).join(', ');
    onResult({
      status: 'warning',
      subject,
      detail: `${examples}: only case or spacing differs from ${expected}. That leaves ${misses.length} of the newest ${pluralize(newest.length, 'result')} unlinked.`,
    });
  }
  warn('A tag is nearly right', nearKeys, `LINK_TAG, ${quote(link.tag)}`);
  warn("A tag's value is nearly right", nearIds, "a test case's id");
}
