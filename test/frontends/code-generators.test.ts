import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import relayCompiler from 'relay-compiler';
import { createOperationDescriptor } from 'relay-runtime';
import { describe, expect, it } from 'vitest';
import { EXAMPLES } from '../../src/http/examples.ts';
import { startGateway } from '../gateway.ts';
import { createTempDirectory } from '../process.ts';
import { LOOK_ALIKES, LOOK_ALIKES_QUERY, createSimilarJourneys } from './journeys.ts';
import { createRelayEnvironment } from './snippets/relay-environment.ts';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
const SCHEMA = readFileSync(join(ROOT, 'schema.graphql'), 'utf8');
const readSnippet = (name: string) => readFileSync(new URL(`snippets/${name}`, import.meta.url), 'utf8');

/** Someone's frontend, outside this repository, with some of our packages as its own. */
function createFrontend(files: Record<string, string>, packages: string[] = []) {
  const cwd = createTempDirectory();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  for (const name of packages)
    symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name), 'junction');

  return {
    read: (path: string) => readFileSync(join(cwd, path), 'utf8'),
    run(command: string, ...args: string[]) {
      const { status, stdout, stderr } = spawnSync(command, args, { cwd, encoding: 'utf8' });
      if (status !== 0) throw new Error(stdout + stderr);
    },
  };
}

it('GraphQL Code Generator types the examples, and both scalars, in code that compiles', () => {
  const app = createFrontend(
    {
      'node_modules/evalgraph/schema.graphql': SCHEMA,
      'codegen.ts': readSnippet('codegen.ts'),
      'src/examples.graphql': EXAMPLES.join('\n'),
      'src/documented.graphql': readSnippet('test-cases.graphql') + readSnippet('live.graphql'),
      'src/scalars.graphql': 'query Scalars { evaluationResult(id: "1") { createdAt evaluationMetadata } }',
      'src/app.ts': `
        import type { RegressionQuery, ScalarsQuery } from './gql/graphql';
        export { graphql } from './gql';
        declare const { journeys }: RegressionQuery;
        declare const result: NonNullable<ScalarsQuery['evaluationResult']>;
        export const verdict: string | undefined = journeys?.[0].compare?.verdict;
        export const createdAt: string | null | undefined = result.createdAt;
        // @ts-expect-error A date is text, not any.
        result.createdAt?.getTime();
        // @ts-expect-error JSON must be narrowed before use.
        result.evaluationMetadata.key;`,
      'tsconfig.json': JSON.stringify({
        compilerOptions: { strict: true, noEmit: true, module: 'preserve', skipLibCheck: true, types: [] },
      }),
    },
    ['@graphql-codegen', '@graphql-typed-document-node', 'graphql'],
  );

  app.run(process.execPath, 'node_modules/@graphql-codegen/cli/cjs/bin.js');

  expect(app.read('src/gql/graphql.ts').match(/export const \w+Document /g)).toHaveLength(
    EXAMPLES.length + 3,
  );
  app.run(join(ROOT, 'node_modules/.bin/tsc'));
});

describe('Relay', () => {
  function compile(module: string, source: string) {
    const app = createFrontend({
      'schema.graphql': SCHEMA,
      'relay.config.json': readSnippet('relay.config.json'),
      [`src/${module}.ts`]: source,
    });
    app.run(relayCompiler, '--noWatchman');
    return (name: string) => app.read(`src/__generated__/${name}.graphql.ts`);
  }

  it('accepts a paging fragment over test cases', () => {
    const generated = compile('TestCases', readSnippet('relay-fragment.ts'));

    expect(generated('TestCases_query')).toContain('readonly fetchedAt: string;');
    expect(generated('TestCasesPageQuery')).toContain('"handle": "connection"');
  });

  it('accepts a connection query over results', () => {
    const generated = compile(
      'Results',
      `graphql\`query ResultsQuery($after: String) {
        evaluationResults(first: 50, after: $after) @connection(key: "Results_evaluationResults") {
          edges { node { evaluationMetadata } }
        }
      }\``,
    );

    expect(generated('ResultsQuery')).toContain('readonly evaluationMetadata: unknown');
    expect(generated('ResultsQuery')).toContain('"handle": "connection"');
  });

  it('keeps apart the states of two journeys, and things of two types, that share their ids', async () => {
    const generated = compile('LookAlikes', `graphql\`${LOOK_ALIKES_QUERY}\``);
    const file = join(createTempDirectory(), 'query.ts');
    writeFileSync(file, generated('LookAlikesQuery'));
    const operation = createOperationDescriptor((await import(file)).default, {});
    const { url } = await startGateway({ dataset: createSimilarJourneys() });
    const environment = createRelayEnvironment(`${url}/graphql`);

    await environment.execute({ operation }).toPromise();

    expect(environment.lookup(operation.fragment).data).toMatchObject(LOOK_ALIKES);
  });

  it('cannot refetch a fragment on an entity, as there is no Node interface', () => {
    const source = 'graphql`fragment Name_journey on Journey @refetchable(queryName: "NameQuery") { name }`';

    expect(() => compile('Name', source)).toThrow(/@refetchable/);
  });
});
