// How each gateway is installed, started and queried.
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { startEvalgraph } from '../harness/evalgraph.js';
import { startServer } from '../harness/server.js';
import { evalgraph, handWritten, mirrored } from './operations.js';

const inPeers = (path) => fileURLToPath(new URL(`../peers/${path}`, import.meta.url));

export const peerVersions = JSON.parse(readFileSync(inPeers('package.json'))).dependencies;

export function installPeers() {
  const changedAt = (path) => statSync(inPeers(path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedAt('node_modules/.package-lock.json') >= changedAt('package.json')) return;
  const install = ['install', '--prefix', inPeers(''), '--no-audit', '--no-fund'];
  execFileSync('npm', install, { cwd: inPeers(''), stdio: ['ignore', process.stderr, 'inherit'] });
}

export const script =
  (file) =>
  ({ node, settings }) =>
    startServer(({ port }) => ({ command: [node, inPeers(file)], env: { ...settings, PORT: port } }));

const startTailcall = ({ settings }) =>
  startServer(({ port, folder }) => {
    const maxAge = settings.CACHE_TTL_SECONDS * 1000;
    const schema = readFileSync(inPeers('tailcall.graphql'), 'utf8')
      .replace('# $CACHE', maxAge > 0 ? `@cache(maxAge: ${maxAge})` : '')
      .replace(/\$([A-Z_]+)/g, (text, name) => settings[name] ?? text);
    const config = {
      server: { hostname: '127.0.0.1', port: Number(port), workers: 1 },
      // Tailcall cannot cap open connections, only idle ones; keeping them all spares it reconnecting.
      upstream: { httpCache: 0, poolMaxIdlePerHost: 512 },
      links: [{ src: 'schema.graphql' }],
    };
    writeFileSync(`${folder}/schema.graphql`, schema);
    writeFileSync(`${folder}/config.json`, JSON.stringify(config));

    // The binary needs glibc 2.39. On an older system, TAILCALL_GLIBC names a folder that holds a newer one.
    const glibc = process.env.TAILCALL_GLIBC;
    const loader = glibc ? [`${glibc}/ld-linux-x86-64.so.2`, '--library-path', glibc] : [];
    return {
      command: [
        ...loader,
        inPeers('node_modules/@tailcallhq/core-linux-x64-gnu/bin/tailcall'),
        'start',
        'config.json',
      ],
      // Its update check has no switch, but waits until its cache file is a day old, and the folder is new.
      env: { TAILCALL_TRACKER: 'false', TAILCALL_LOG_LEVEL: 'error', HOME: folder, XDG_CACHE_HOME: folder },
    };
  });

export const gateways = {
  evalgraph: { start: startEvalgraph, operations: evalgraph },
  tailcall: { start: startTailcall, operations: mirrored('ID', 'experimentId: $id') },
  mercurius: { start: script('mercurius.js'), operations: handWritten },
};
