import type { ResultOf } from 'gql.tada';
import { graphql } from '../api/graphql.ts';
import { ExpandableList } from './expandable-list.tsx';
import { TextDiff } from './text-diff.tsx';

export const SettingsFields = graphql(`
  fragment Settings on JourneyReview {
    uncomparedSettings
    changedSettings {
      name
      baseline
      candidate
    }
  }
`);

/** Longer values, such as system prompts, are shown as a diff. */
const MAX_INLINE_LENGTH = 60;

function Setting({ name, baseline, candidate }: { name: string; baseline: string[]; candidate: string[] }) {
  const [before = '', after = ''] = [baseline, candidate].map((values) => values.join(', ') || 'not set');
  if (before.length + after.length > MAX_INLINE_LENGTH) {
    return (
      <>
        <bdi class="name">{name}</bdi>
        <TextDiff before={baseline.join('\n\n')} after={candidate.join('\n\n')} />
      </>
    );
  }
  return (
    <p class="spread">
      <bdi class="name">{name}</bdi>
      <span>
        <del>{before}</del> → <ins>{after}</ins>
      </span>
    </p>
  );
}

export function ChangedSettings({ changedSettings, uncomparedSettings }: ResultOf<typeof SettingsFields>) {
  const uncompared = uncomparedSettings?.join(', ');
  return (
    <>
      {changedSettings?.length === 0 && !uncompared && (
        <p class="hint">No change of model, prompt, parameter or judge was recorded.</p>
      )}
      <ExpandableList items={changedSettings ?? []} collapsedCount={3}>
        {(setting) => (
          <li key={setting.name} class="setting">
            <Setting {...setting} />
          </li>
        )}
      </ExpandableList>
      {uncompared && <p class="hint">Not compared, since it varies by test case: {uncompared}.</p>}
    </>
  );
}
