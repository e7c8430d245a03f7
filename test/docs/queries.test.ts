import { readdirSync, readFileSync } from 'node:fs';
import { getOperationAST, parse } from 'graphql';
import { expect, it } from 'vitest';
import { SETTING_NAMES } from '../../src/config.ts';
import { getExamples } from '../../src/http/graphiql.ts';
import { createLiveDemoDataset } from '../../src/simulator/demo/production.ts';
import { startGateway } from '../gateway.ts';

const ROOT = new URL('../../', import.meta.url);
const read = (path: string) => readFileSync(new URL(path, ROOT), 'utf8');
const PAGES = ['README.md', ...readdirSync(new URL('docs', ROOT)).map((name) => `docs/${name}`)].filter(
  (path) => path.endsWith('.md'),
);
const dataset = createLiveDemoDataset();

const documented = PAGES.flatMap((page) =>
  [...read(page).matchAll(/```graphql\r?\n([^]*?)```/g)]
    .map(([, query]) => ({ source: page, query, TYPE_PREFIX: '' }))
    .filter(({ query }) => getOperationAST(parse(query))?.operation === 'query'),
);
const tabs = ['', 'Eval'].flatMap((TYPE_PREFIX) =>
  getExamples(TYPE_PREFIX).map((query) => ({ source: 'GraphiQL', query, TYPE_PREFIX })),
);

it.each([...documented, ...tabs])(
  'answers a query of $source from the demo',
  async ({ query, TYPE_PREFIX }) => {
    const gateway = await startGateway({ dataset, settings: { TYPE_PREFIX } });

    const data = await gateway.data(query);

    for (const value of Object.values(data)) expect(JSON.stringify(value)).toMatch(/":["\d]/);
  },
);

it("has no GraphiQL tab that reads a journey's whole history", () => {
  expect(getExamples('').filter((query) => /\b(results|journeyResults) \{/.test(query))).toEqual([]);
});

it('documents every setting', () => {
  const docs = read('docs/settings.md') + read('docs/errors-and-limits.md');
  expect(SETTING_NAMES.filter((name) => !docs.includes(`\`${name}\``))).toEqual([]);
});

it.each(PAGES)('links from %s only to files that exist', (page) => {
  const targets = [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(
    ([, path]) => new URL(path, new URL(page, ROOT)),
  );
  for (const target of targets) expect(() => readFileSync(target)).not.toThrow();
  expect(read(page)).toMatch(/^# /);
});
