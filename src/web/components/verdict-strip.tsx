import type { Scenario } from '../api/scenarios.ts';
import { formatEnum } from '../format.ts';
import { getTone, toVerdict } from './badge.tsx';

interface VerdictStripProps {
  scenario: Scenario;
  /** The names of the releases, newest first, for the cells' tooltips. */
  releaseNames: string[];
}

/** One cell for each release, oldest first. Each has its `verdicts` index in `data-index`. */
export function VerdictStrip({ scenario: { verdicts }, releaseNames }: VerdictStripProps) {
  const failedCount = verdicts.filter(({ passed }) => passed === false).length;
  const cells = verdicts.map(({ passed, testCase }, index) => {
    const status = testCase ? toVerdict(passed) : 'NOT_RUN';
    const title = `${releaseNames[index] ?? ''}: ${formatEnum(status)}`;
    return <i key={index} class={testCase ? getTone(status) : 'absent'} title={title} data-index={index} />;
  });
  return (
    <span
      class="verdict-strip"
      role="img"
      aria-label={`Failed in ${failedCount} of ${verdicts.length} releases`}
    >
      {cells.reverse()}
    </span>
  );
}
