import { scaleLinear } from 'd3-scale';
import { area, line } from 'd3-shape';
import type { TargetedMouseEvent, TargetedPointerEvent } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { formatRate, joinParts } from '../format.ts';
import { navigate, type View } from '../view.ts';
import { Link } from './link.tsx';
import { formatInterval, formatPassCount, type Rate } from './rate.tsx';

export interface RatePoint {
  key: string;
  /** The point's name, such as a release or a day. */
  label: string;
  /** Shown after `label`, such as a date. */
  detail?: string;
  /** Without a rate, the line has a gap. */
  rate?: Rate | null;
  /** Why the rate is incomplete. Such a point is hollow, and is not joined to the line. */
  caveat?: string;
  /** The view that a click or Enter opens. */
  to?: View;
}

export interface RateChartProps {
  /** The accessible name. */
  label: string;
  /** Oldest first. They are spaced evenly, so a time series needs a point for every period. */
  points: RatePoint[];
  /** The `key` of the highlighted point. */
  selectedKey?: string;
  /** The `key` of each point at which a fall began. */
  fallKeys?: string[];
  /** The y axis starts at or below this rate, so that noise does not look like a fall. The default is 0.8. */
  maxAxisMin?: number;
  /** A `useState` pair for the `key` under the cursor, to share one cursor among several charts. */
  cursor?: [key: string | undefined, setKey: (key: string | undefined) => void];
}

/** With more points, the dots would overlap. */
const MAX_DOT_COUNT = 40;

const describeRate = ({ rate, caveat }: RatePoint) =>
  joinParts([
    rate && rate.rate !== null ? `${formatPassCount(rate)} · ${formatInterval(rate)}` : 'No verdicts',
    caveat,
  ]);

function Plot({
  points,
  selectedKey,
  fallKeys = [],
  maxAxisMin = 0.8,
  cursorKey,
}: RateChartProps & { cursorKey?: string }) {
  const minRate = Math.min(maxAxisMin, ...points.map(({ rate }) => rate?.lower ?? 1));
  const x = scaleLinear([-0.5, points.length - 0.5], [0, 100]);
  const y = scaleLinear([minRate, 1], [100, 0]).nice(5);
  const isJoined = (point?: RatePoint) => typeof point?.rate?.rate === 'number' && !point.caveat;
  const getX = (_point: RatePoint, index: number) => x(index);
  const getY = (field: 'rate' | 'lower' | 'upper') => (point: RatePoint) => y(point.rate?.[field] ?? 0);
  const band = area(getX, getY('lower'), getY('upper')).defined(isJoined)(points);
  const curve = line(getX, getY('rate')).defined(isJoined)(points);

  const renderRule = (className: string, key?: string) => {
    const index = points.findIndex((point) => point.key === key);
    return index >= 0 && <line class={className} x1={`${x(index)}%`} x2={`${x(index)}%`} y2="100%" />;
  };
  function renderDot(point: RatePoint, index: number) {
    if (typeof point.rate?.rate !== 'number') return null;
    const isIsolated = !isJoined(point) || !(isJoined(points[index - 1]) || isJoined(points[index + 1]));
    const isActive = point.key === cursorKey || point.key === selectedKey;
    if (!isIsolated && !isActive && points.length > MAX_DOT_COUNT) return null;
    const center = { cx: `${x(index)}%`, cy: `${y(point.rate.rate)}%` };
    return (
      <circle
        key={point.key}
        class={point.caveat ? 'dot partial' : 'dot'}
        {...center}
        r={isActive ? 5 : 3.5}
      />
    );
  }
  return (
    <svg aria-hidden="true">
      {y.domain().map((tick) => (
        <text key={tick} x="-6" y={`${y(tick)}%`}>
          {formatRate(tick)}
        </text>
      ))}
      {/* Paths cannot have percentage coordinates, so they are in a nested viewport that stretches. */}
      <svg viewBox="0 0 100 100" preserveAspectRatio="none">
        <path class="interval" d={band ?? ''} />
        <path class="curve" d={curve ?? ''} />
      </svg>
      {renderRule('selected-rule', selectedKey)}
      {fallKeys.map((key) => renderRule('fall-rule', key))}
      {renderRule('cursor-rule', cursorKey)}
      {points.map(renderDot)}
    </svg>
  );
}

/** A pass rate over time with its 95% interval, scaled to its container. The pointer or arrow keys select a point. */
export function RateChart(props: RateChartProps) {
  const { label, points, selectedKey, fallKeys = [] } = props;
  const ownCursor = useState<string>();
  const [cursorKey, setCursorKey] = props.cursor ?? ownCursor;
  const isTouch = useRef(false);
  const findIndex = (key?: string) => points.findIndex((point) => point.key === key);
  const index =
    [findIndex(cursorKey), findIndex(selectedKey)].find((found) => found >= 0) ?? points.length - 1;
  const point = points[index];
  if (!point) return null;

  const getPointAt = (target: number) => points[Math.max(0, Math.min(points.length - 1, target))];
  function getPointUnder({ currentTarget, clientX }: TargetedMouseEvent<HTMLElement>) {
    const { left, width } = currentTarget.getBoundingClientRect();
    return getPointAt(Math.floor((points.length * (clientX - left)) / width));
  }
  function handlePointer(event: TargetedPointerEvent<HTMLElement>) {
    isTouch.current = event.pointerType === 'touch';
    setCursorKey(getPointUnder(event)?.key);
  }
  // A tap only moves the cursor, since points can be narrower than a finger. The readout has the link.
  function handleClick(event: TargetedMouseEvent<HTMLElement>) {
    const view = getPointUnder(event)?.to;
    if (view && !isTouch.current) navigate(view);
  }
  function handleKeyDown(event: KeyboardEvent) {
    const target = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: Infinity }[event.key];
    if (event.key === 'Enter' && point?.to) navigate(point.to);
    if (target === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    setCursorKey(getPointAt(target)?.key);
  }

  const rate = formatRate(point.rate?.rate ?? null);
  const details = joinParts([
    point.detail,
    describeRate(point),
    fallKeys.includes(point.key) && 'the fall began here',
  ]);
  const name = <bdi>{point.label}</bdi>;
  return (
    <div class="rate-chart">
      <p class="readout">
        <strong>{rate}</strong>
        <span class="truncate-start">{point.to ? <Link to={point.to}>{name}</Link> : name}</span>
        <span class="hint" title={details}>
          {details}
        </span>
      </p>
      <div
        class="plot"
        role="slider"
        tabIndex={0}
        aria-label={label}
        aria-valuemin={1}
        aria-valuemax={points.length}
        aria-valuenow={index + 1}
        aria-valuetext={`${point.label}: ${rate} · ${details}`}
        onPointerDown={handlePointer}
        onPointerMove={handlePointer}
        onPointerLeave={() => isTouch.current || setCursorKey(undefined)}
        onClick={handleClick}
        onKeyDown={handleKeyDown}
      >
        <Plot {...props} cursorKey={cursorKey} />
      </div>
      <p class="x-axis hint" aria-hidden="true">
        {[...new Set([points[0], points.at(-1)])].map((end) => (
          <bdi key={end?.key}>{end?.detail ?? end?.label}</bdi>
        ))}
      </p>
    </div>
  );
}
