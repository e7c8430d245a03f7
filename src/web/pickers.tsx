import { useEffect, useRef } from 'preact/hooks';
import {
  containsRun,
  findRelease,
  getReleaseName,
  getRunId,
  type Release,
  type Releases,
} from './api/releases.ts';
import { createSubmitHandler } from './components/form.ts';
import { formatUnfinishedStatus } from './components/release.tsx';
import { formatDate, getDisplayName, joinParts, truncateMiddle, type Named } from './format.ts';
import { navigate, onNavigation, toOverview, toReleaseView, type DateRange, type View } from './view.ts';

const SIX_DAYS_MS = 6 * 86_400_000;
const MAX_JOURNEY_NAME_LENGTH = 36;
const MAX_RELEASE_NAME_LENGTH = 28;

const openJourney = (view: View, journey: string) =>
  navigate({ ...toOverview(view), journey, pinned: undefined });

export function JourneyPicker({ journeys, view }: { journeys: Named[]; view: View & { journey: string } }) {
  const isListed = journeys.some(({ id }) => id === view.journey);
  return (
    <label class="picker">
      Journey
      <select value={view.journey} onChange={({ currentTarget }) => openJourney(view, currentTarget.value)}>
        {(isListed ? journeys : [{ id: view.journey, name: null }, ...journeys]).map((journey) => (
          <option key={journey.id} value={journey.id}>
            {truncateMiddle(getDisplayName(journey), MAX_JOURNEY_NAME_LENGTH)}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Replaces `JourneyPicker` when journeys cannot be listed, since a journey's results may still be readable. */
export function JourneyIdForm({ view }: { view: View }) {
  return (
    <form onSubmit={createSubmitHandler((getField) => openJourney(view, getField('journey')))}>
      <label>
        Journey id
        <input key={view.journey} name="journey" defaultValue={view.journey} required />
      </label>
      <button>Open</button>
    </form>
  );
}

/** Dates apply on submit: a partly typed year is a valid date, and each one would cost vendor calls. */
function WindowForm({ view, window }: { view: View; window: DateRange }) {
  const form = useRef<HTMLFormElement>(null);
  // Unsubmitted dates would contradict the next view.
  useEffect(() => onNavigation(() => form.current?.reset()), []);
  const applyWindow = (getField: (name: string) => string) =>
    navigate({
      ...toOverview(view),
      pinned: undefined,
      window: { from: getField('from'), to: getField('to') },
    });
  return (
    <form ref={form} autocomplete="off" onSubmit={createSubmitHandler(applyWindow)}>
      <label>
        From
        <input key={window.from} type="date" name="from" defaultValue={window.from} />
      </label>
      <label>
        To (UTC)
        <input key={window.to} type="date" name="to" defaultValue={window.to} />
      </label>
      <button>Apply</button>
    </form>
  );
}

/** The week that ends with `newest`. An unbounded default could be years of test cases. */
function getDefaultWindow(newest?: Release): DateRange {
  const endMs = newest?.createdAt ? Date.parse(newest.createdAt) : Date.now();
  return { from: new Date(endMs - SIX_DAYS_MS).toISOString().slice(0, 10), to: '' };
}

const formatOption = (release: Release) =>
  joinParts([
    truncateMiddle(getReleaseName(release), MAX_RELEASE_NAME_LENGTH),
    release.createdAt && formatDate(release.createdAt),
    formatUnfinishedStatus(release),
  ]);

/** Distinguishes a release's option from the fixed ones, since a run id can be any text. */
const RELEASE_PREFIX = 'run ';

interface ReleaseSelectProps {
  label: string;
  /** The options before the releases, as labels by value. The first is the default. */
  fixedOptions: Record<string, string>;
  /** The value of the selected fixed option, unless `name` is set. */
  fixedValue: string;
  /** The selected release's run id or identifier. */
  name?: string;
  /** The release that `name` refers to, if it is not among `releases`. */
  unlisted?: Release;
  releases: Release[];
  loadMore?: () => void;
  onSelect: (selection: { runId?: string; fixedValue?: string }) => void;
}

function ReleaseSelect({
  label,
  fixedOptions,
  name,
  unlisted,
  releases,
  loadMore,
  onSelect,
  ...props
}: ReleaseSelectProps) {
  const listed = name === undefined ? undefined : findRelease(releases, name);
  const value =
    name === undefined ? props.fixedValue : RELEASE_PREFIX + ((listed && getRunId(listed)) ?? name);
  function handleChange({ currentTarget }: { currentTarget: HTMLSelectElement }) {
    const selected = currentTarget.value;
    if (selected === 'earlier') {
      currentTarget.value = value;
      loadMore?.();
    } else if (selected.startsWith(RELEASE_PREFIX))
      onSelect({ runId: selected.slice(RELEASE_PREFIX.length) });
    else onSelect({ fixedValue: selected });
  }
  return (
    <label class="picker">
      {label}
      <select value={value} onChange={handleChange}>
        {Object.entries(fixedOptions).map(([optionValue, text]) => (
          <option key={optionValue} value={optionValue}>
            {text}
          </option>
        ))}
        {name !== undefined && !listed && (
          <option value={value}>
            {unlisted ? formatOption(unlisted) : truncateMiddle(name, MAX_RELEASE_NAME_LENGTH)}
          </option>
        )}
        {releases.map((release) => (
          <option key={getRunId(release)} value={RELEASE_PREFIX + (getRunId(release) ?? '')}>
            {formatOption(release)}
          </option>
        ))}
        {loadMore && <option value="earlier">List earlier releases…</option>}
      </select>
    </label>
  );
}

export function ScopePicker({
  view,
  releases: { list, trend, release, runId },
}: {
  view: View;
  releases: Releases;
}) {
  const { window, history } = view;
  const [newest] = list.nodes ?? [];
  const isNamed = view.release !== undefined || (view.pinned !== undefined && release !== newest);
  const baselines = trend.nodes?.slice(trend.nodes.findIndex((item) => containsRun(item, runId)) + 1);
  const exactCandidate = view.exact?.filter((side) => side !== 'baseline');
  return (
    <>
      <ReleaseSelect
        label="Release"
        fixedOptions={{ newest: 'Newest release', window: 'All releases in a window' }}
        fixedValue={window ? 'window' : 'newest'}
        name={!window && isNamed ? (runId ?? view.release) : undefined}
        unlisted={release}
        releases={list.nodes ?? []}
        loadMore={list.loadMore}
        onSelect={(selection) =>
          navigate({
            ...toReleaseView(view, selection.runId),
            history,
            window: selection.fixedValue === 'window' ? getDefaultWindow(newest) : undefined,
          })
        }
      />
      {window && <WindowForm view={view} window={window} />}
      {(release ?? view.baseline) && (
        <ReleaseSelect
          label="Baseline"
          fixedOptions={{ automatic: 'Automatic' }}
          fixedValue="automatic"
          name={view.baseline}
          releases={baselines ?? []}
          loadMore={trend.loadMore}
          onSelect={(selection) =>
            navigate({
              ...toOverview(view),
              pinned: undefined,
              baseline: selection.runId,
              exact: exactCandidate,
            })
          }
        />
      )}
    </>
  );
}
