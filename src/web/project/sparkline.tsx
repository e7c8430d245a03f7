import { scaleLinear } from 'd3-scale';
import { area, line } from 'd3-shape';
import { formatRate } from '../format.ts';

type Rate = number | null;

/** `rates` come oldest first. The y axis spans at least 50 points, so that noise does not look like a fall. */
export function Sparkline({ rates }: { rates: Rate[] }) {
  const x = scaleLinear([Math.min(0, rates.length - 2), rates.length - 1], [4, 116]);
  const y = scaleLinear([Math.min(0.5, ...rates.map((rate) => rate ?? 1)), 1], [30, 4]);
  const getX = (_rate: Rate, index: number) => x(index);
  const getY = (rate: Rate) => y(rate ?? 0);
  const isDefined = (rate: Rate) => rate !== null;
  const newest = rates.at(-1) ?? null;
  return (
    <svg
      class="sparkline"
      viewBox="0 0 120 36"
      role="img"
      aria-label={`Pass rates: ${rates.map(formatRate).join(', ')}`}
    >
      <path class="area" d={area(getX, 34, getY).defined(isDefined)(rates) ?? ''} />
      <path class="curve" d={line(getX, getY).defined(isDefined)(rates) ?? ''} />
      {newest !== null && <circle cx="116" cy={y(newest)} r="3" />}
    </svg>
  );
}
