import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { createDemoDataset } from '../../src/simulator/demo/dataset.ts';
import { getVendorSettings, startVendors } from '../gateway.ts';
import { createTempDirectory } from '../process.ts';
import { expectCommands } from './commands.ts';
import { CHECKOUT, expectDemo, run } from './installed.ts';

const CONSUMER = `
import { createServer } from 'node:http';
import { createGateway, SettingsError, type Gateway } from 'evalgraph';

const gateway: Gateway = await createGateway({ CALLER_KEYS: 'true' });
createServer(gateway.handler);
await gateway.close();
console.log(await createGateway({}).catch((error: unknown) => error instanceof SettingsError));
`;

async function install(source: string) {
  const project = createTempDirectory();
  writeFileSync(join(project, 'package.json'), '{ "private": true, "type": "module" }');
  await run(['npm', 'install', '--prefer-offline', '--allow-git=all', source], project);
  return project;
}

it('installs from npm pack, serves the demo, runs each command and exports a typed createGateway', async () => {
  const packed = createTempDirectory();
  await run(['npm', 'pack', '--pack-destination', packed], CHECKOUT);
  const project = await install(join(packed, readdirSync(packed)[0]));

  const simulatorFiles = readdirSync(join(project, 'node_modules/evalgraph/dist/simulator'));
  expect(
    simulatorFiles.filter((name) => /^(aged|dataset|delivery|faults|rate-limit|simulator)\b/.test(name)),
  ).toEqual([]);

  const bin = join(project, 'node_modules/.bin/evalgraph');
  const { url } = await expectDemo([bin], project);
  await expectCommands(bin, project, ['--url', url]);
  await expectCommands(
    bin,
    project,
    [],
    getVendorSettings(await startVendors({ dataset: createDemoDataset() })),
  );

  const policySchema = readFileSync(join(project, 'node_modules/evalgraph/dist/policy.schema.json'), 'utf8');
  expect(JSON.parse(policySchema).properties).toHaveProperty('mainline');

  writeFileSync(join(project, 'consumer.ts'), CONSUMER);
  const types = ['--types', 'node', '--typeRoots', join(CHECKOUT, 'node_modules/@types')];
  await run(
    [
      join(CHECKOUT, 'node_modules/.bin/tsc'),
      '--strict',
      '--module',
      'nodenext',
      '--skipLibCheck',
      ...types,
      'consumer.ts',
    ],
    project,
  );
  expect((await run(['node', 'consumer.js'], project)).stdout).toBe('true\n');
});

it('builds when installed from git, and serves the demo', async () => {
  const project = await install(`git+${pathToFileURL(CHECKOUT)}`);

  await expectDemo([join(project, 'node_modules/.bin/evalgraph')], project);
});
