import { Random } from '../../../src/simulator/random.ts';
import { createResult, type Dataset, type SimulatedResult } from '../../../src/simulator/records.ts';

export const HOUR_MS = 3_600_000;
export const HALLUCINATION = 'patronus:hallucination';
export const PATRONUS_ONLY = { CONFIDENT_API_KEY: '' };

const LANGUAGES = ['en', 'en', 'en', 'fr', 'de'];

export interface Draft {
  /** 1 for the last hour before `endMs`. */
  hoursAgo: number;
  lang: string;
}

type Changes = Partial<SimulatedResult> & { passRate?: number };

interface TrafficOptions {
  endMs?: number;
  resultsPerHour?: number;
  /** Returns changes to one result, or a list of any number of results to take its place. */
  edit?: (draft: Draft) => Changes | Changes[] | false;
}

export const getLastHourMs = () => Math.floor(Date.now() / HOUR_MS) * HOUR_MS;

/** 15 days of one criterion that passes 95% of the time. Each result has a `lang` tag and a unique `session` tag. */
export function createTraffic({
  endMs = Date.now(),
  resultsPerHour = 10,
  edit,
}: TrafficOptions = {}): Dataset {
  const random = new Random(7);
  const results: SimulatedResult[] = [];
  for (let hoursAgo = 15 * 24; hoursAgo > 0; hoursAgo--) {
    for (let index = 0; index < resultsPerHour; index++) {
      const lang = LANGUAGES[index % LANGUAGES.length];
      for (const changes of [edit?.({ hoursAgo, lang }) || {}].flat()) {
        const { passRate = 0.95, tags, ...fields } = changes as Changes;
        const pass = random.drawBoolean(passRate);
        results.push(
          createResult({
            id: String(117434089827532801n + BigInt(results.length)),
            created_at: new Date(endMs - (hoursAgo - index / resultsPerHour) * HOUR_MS).toISOString(),
            app: 'production',
            criteria: HALLUCINATION,
            pass,
            score_raw: pass ? 0.9 : 0.1,
            tags: { lang, session: `session-${results.length}`, ...tags },
            ...fields,
          }),
        );
      }
    }
  }
  return { journeys: [], testRuns: [], results };
}

/** The pass rate of `de` has been 20% for the last 30 hours. */
export const failGerman = ({ hoursAgo, lang }: Draft) => hoursAgo <= 30 && lang === 'de' && { passRate: 0.2 };
