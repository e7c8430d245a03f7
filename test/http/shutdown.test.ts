import { once } from 'node:events';
import { connect } from 'node:net';
import { describe, expect, it } from 'vitest';
import { listen, getVendorSettings, startGateway, startVendors } from '../gateway.ts';
import { serveCli } from '../process.ts';
import { eventually, ONE_CALL, createSearchQuery, times } from '../transport/probes.ts';

describe('the process', () => {
  it.each(['SIGTERM', 'SIGINT'] as const)('completes running requests on %s, and exits 0', async (signal) => {
    const held = [];
    const { child, exited, data, url } = await serveCli('serve', {
      ...getVendorSettings(await startVendors()),
      PATRONUS_API_BASE_URL: await listen((_req, res) => held.push(res)),
    });
    const answers = Promise.all(times(10, (app) => data(createSearchQuery(app))));
    await eventually(() => expect(held).toHaveLength(10));

    child.kill(signal);
    await eventually(() => expect(fetch(`${url}/healthz`)).rejects.toThrow());
    child.kill(signal);
    for (const res of held) res.end('{"results":[]}');

    expect(await answers).toEqual(times(10, () => ({ evaluationResults: { nodes: [] } })));
    const { code, stdout, stderr } = await exited;
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout.match(/"route":"\/graphql","status":200/g)).toHaveLength(10);
  });

  it('aborts the remaining requests at SHUTDOWN_TIMEOUT_SECONDS, and exits 0', async () => {
    const simulator = await startVendors();
    simulator.fail('hang');
    const { child, exited, query } = await serveCli('serve', {
      ...getVendorSettings(simulator),
      VENDOR_TIMEOUT_MS: '600000',
      SHUTDOWN_TIMEOUT_SECONDS: '0.2',
    });
    const cutOff = expect(query(ONE_CALL.patronus)).rejects.toThrow();
    await eventually(() => expect(simulator.calls).toHaveLength(1));

    child.kill('SIGTERM');

    await cutOff;
    expect((await exited).code).toBe(0);
  });
});

describe('a drain', () => {
  const PATIENT = { SHUTDOWN_TIMEOUT_SECONDS: '600' };

  it('fails /readyz, which a vendor that is down does not, and still serves', async () => {
    const { url, gateway, simulator, query, post } = await startGateway();
    const getStatuses = () =>
      Promise.all(['/healthz', '/readyz'].map(async (path) => (await fetch(url + path)).status));
    simulator.fail({ status: 503 }, { times: 3 });
    await query(ONE_CALL.patronus);
    expect(await getStatuses()).toEqual([200, 200]);

    await gateway.drain();

    expect(await getStatuses()).toEqual([200, 503]);
    const late = await post({ query: ONE_CALL.patronus });
    expect(late.headers.get('connection')).toBe('close');
    expect((await late.json()).data.evaluationResults.nodes).toHaveLength(5);
  });

  it('does not wait for pipelined requests whose client has disconnected', async () => {
    const { url, gateway, simulator } = await startGateway({ settings: PATIENT });
    simulator.fail('hang');
    const socket = connect(Number(new URL(url).port), '127.0.0.1');
    for (const app of [1, 2, 3]) {
      socket.write(
        `GET /graphql?query=${encodeURIComponent(createSearchQuery(app))} HTTP/1.1\r\nHost: localhost\r\n\r\n`,
      );
    }
    await eventually(() => expect(simulator.calls).toHaveLength(3));

    socket.destroy();

    await gateway.drain();
    await eventually(() => expect(simulator.calls.filter(({ abandoned }) => abandoned)).toHaveLength(3));
  });

  it('does not wait for a request whose client disconnected before a host server handed it over', async () => {
    const { gateway, logs } = await startGateway({ settings: PATIENT });
    const host = await listen(async (req, res) => {
      await once(res.destroy(), 'close');
      gateway.handler(req, res);
    });

    await expect(fetch(`${host}/graphql?query={__typename}`)).rejects.toThrow();

    await eventually(() => expect(logs.join()).toContain('"status":499'));
    await gateway.drain();
  });
});
