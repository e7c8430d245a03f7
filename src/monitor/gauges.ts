/** The series of the background reviews. Their number and the length of their labels are bounded. */
import { Gauge, type Registry } from '@prometheus-io/client';

/** For each gauge whose labels hold names from a vendor. */
export const MAX_SERIES_ITEMS = 100;
const MAX_LABEL_LENGTH = 100;

export function createGauge<Label extends string>(
  registry: Registry,
  name: string,
  help: string,
  ...labelNames: Label[]
) {
  return new Gauge({ name: `evalgraph_${name}`, help, labelNames, registers: [registry] });
}

export const toLabel = (text: string | null) => (text ?? '').slice(0, MAX_LABEL_LENGTH).toWellFormed();

/** Sets one series of `gauge` for each of `states`: 1 for `current`, and 0 for the others. */
export function setState(gauge: Gauge, states: readonly string[], current: string): void {
  for (const state of states) gauge.labels(state).set(Number(state === current));
}

/** One review: its query, and how to export the response. */
export interface ReviewExporter<Data> {
  readonly query: string;
  /** Replaces all series. `data` is undefined if the vendor has nothing to review. */
  exportData(data: Data | undefined): void;
  /** Sets the state to `ERROR`. The other series stay, so that an outage does not resolve an alert. */
  exportError(): void;
}
