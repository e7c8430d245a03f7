import { json } from 'node:stream/consumers';
import { expect, it, onTestFinished } from 'vitest';
import { createGateway } from '../src/app.ts';
import { createClient, listen, getVendorSettings, startVendors } from './gateway.ts';

it.each([
  ['untouched', async () => {}],
  ['already parsed', async (req) => void (req.method === 'POST' && (req.body = await json(req)))],
])('serves under a path of another server, with bodies %s', async (_how, middleware) => {
  const gateway = await createGateway({ ...getVendorSettings(await startVendors()), LOG_LEVEL: 'silent' });
  onTestFinished(() => gateway.close());
  const url = await listen(async (req, res) => {
    // As Express's `app.use('/evals', …)` does.
    Object.assign(req, { originalUrl: req.url, url: req.url.slice('/evals'.length) });
    await middleware(req);
    gateway.handler(req, res);
  });
  const query = '{ journeys { id } }';
  const expected = { journeys: [{ id: 'journey-1' }] };

  expect(await createClient(`${url}/evals`).data(query)).toEqual(expected);
  expect(await (await fetch(`${url}/evals/graphql?query=${query}`)).json()).toEqual({ data: expected });
  expect((await fetch(`${url}/evals/nothing`)).status).toBe(404);
});
