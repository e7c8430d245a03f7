import { getReleaseName, getRunId } from '../api/releases.ts';
import { createSubmitHandler } from '../components/form.ts';
import { formatDate } from '../format.ts';
import { navigate, type View } from '../view.ts';
import type { Row } from './reviews.ts';

/** The reviewed releases, newest first, by identifier. An identifier names only its newest, so others go by run id. */
function listSuggestions(rows: Row[]) {
  const releases = rows
    .flatMap(({ review }) => [review?.candidate?.release ?? [], review?.history ?? []].flat())
    .sort((a, b) => Date.parse(b.createdAt ?? '') - Date.parse(a.createdAt ?? ''));
  const labelsByValue = new Map<string, string>();
  for (const release of releases) {
    const name = getReleaseName(release);
    const label = `${name} · ${release.createdAt ? formatDate(release.createdAt) : 'undated'}`;
    const isReused = labelsByValue.has(name) && labelsByValue.get(name) !== label;
    labelsByValue.set(isReused ? (getRunId(release) ?? name) : name, label);
  }
  return [...labelsByValue];
}

/** Selects the project's candidate and baseline, as `--run` and `--baseline` do for `evalgraph gate`. */
export function ReleaseForm({ view, rows }: { view: View; rows: Row[] }) {
  function applyNames(getField: (name: string) => string) {
    const [release, baseline] = ['release', 'baseline'].map((name) => getField(name) || undefined);
    navigate({ journeys: view.journeys, policy: view.policy, release, baseline });
  }
  return (
    <form class="release-form" autocomplete="off" onSubmit={createSubmitHandler(applyNames)}>
      <label>
        Release <input name="release" list="releases" placeholder="Newest" defaultValue={view.release} />
      </label>
      <label>
        Baseline{' '}
        <input name="baseline" list="releases" placeholder="Automatic" defaultValue={view.baseline} />
      </label>
      <button>Review</button>
      <datalist id="releases">
        {listSuggestions(rows).map(([value, label]) => (
          <option key={value} value={value} label={label} />
        ))}
      </datalist>
    </form>
  );
}
