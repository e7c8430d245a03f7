import type { Results } from './result-index.ts';

/** Serves `GET /v1/evaluator-criteria`: the criteria that `results` use, except those of client-side evaluators. */
export function listCriteria(results: Results, query: Record<string, string>) {
  const lastRevisions = new Map<string, number>();
  for (const row of results.listCriteriaRows()) {
    const storedName = row.criteria ?? row.profile_name;
    if (typeof storedName !== 'string' || row.evaluation_type === 'client_evaluation') continue;
    const suffix = /:(\d+)$/.exec(storedName);
    const revision = Number(row.criteria_revision ?? suffix?.[1] ?? 1) || 1;
    const name = suffix && Number(suffix[1]) === revision ? storedName.slice(0, suffix.index) : storedName;
    lastRevisions.set(name, Math.max(revision, lastRevisions.get(name) ?? 1));
  }

  const offset = Number(query.offset ?? 0);
  return [...lastRevisions]
    .filter(([name]) => name === (query.name ?? name))
    .flatMap(([name, lastRevision]) =>
      Array.from({ length: query.get_last_revision === 'true' ? 1 : lastRevision }, (_, index) => ({
        public_id: '3f6c2a1e-8b4d-4e7a-9c05-d1b2e3f4a5c6',
        evaluator_family: 'Judge',
        name,
        revision: lastRevision - index,
        config: {},
        is_patronus_managed: name.startsWith('patronus:'),
        created_at: '2026-01-01T00:00:00Z',
        description: null,
      })),
    )
    .slice(offset, offset + Number(query.limit ?? 1000));
}
