import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { setInterval, setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';
import type { SimulatedResponse } from './exchange.ts';
import type { Fault } from './faults.ts';

const MEGABYTE = 2 ** 20;
const HUGE_BODY_MB = 70;
const TRICKLE_INTERVAL_MS = 25;
const JSON_TYPE = { 'content-type': 'application/json' };
const GZIPPED_JSON = { ...JSON_TYPE, 'content-encoding': 'gzip' };

const compress = promisify(gzip);
let overCompressedBody: Promise<Buffer> | undefined;

export interface Delivery {
  response: ServerResponse;
  /** Called as late as possible, so that a delayed response has the data as of sending. */
  createResponse: () => SimulatedResponse;
  gzip: boolean;
  /** Receives the body size of a response that is sent in full. */
  onSent: (bytes: number) => void;
  /** Aborted once the connection is gone. */
  signal: AbortSignal;
}

/** Whether `fault` makes the vendor close the connection. */
export function dropsConnection(fault: Fault | undefined): boolean {
  return fault === 'reset' || fault === 'stale-socket' || fault === 'cut-off';
}

/** Sends the response, as altered by `fault`. */
export async function deliverResponse(delivery: Delivery, fault: Fault | undefined): Promise<void> {
  const { response, signal } = delivery;

  if (fault === undefined) return sendResponse(delivery);
  if (typeof fault === 'string') return FAULT_HANDLERS[fault](delivery);

  if (fault.delayMs) await setTimeout(fault.delayMs, undefined, { signal });
  if (!('status' in fault)) return sendResponse(delivery);
  response.setHeader('content-type', 'application/json');
  response.writeHead(fault.status, fault.headers).end(fault.body ?? '{"detail":"Simulated fault"}');
}

async function sendResponse({ response, createResponse, gzip, onSent }: Delivery): Promise<void> {
  const { status, json } = createResponse();
  const body = gzip ? await compress(json, { level: constants.Z_BEST_SPEED }) : Buffer.from(json);
  onSent(body.length);
  response
    .writeHead(status, { ...(gzip ? GZIPPED_JSON : JSON_TYPE), 'content-length': body.length })
    .end(body);
}

const FAULT_HANDLERS: Record<Extract<Fault, string>, (delivery: Delivery) => void | Promise<void>> = {
  hang() {},

  reset({ response }) {
    response.socket?.resetAndDestroy();
  },

  'stale-socket'({ response }) {
    response.destroy();
  },

  async trickle({ response, signal }) {
    response.writeHead(200, JSON_TYPE).flushHeaders();
    for await (const space of setInterval(TRICKLE_INTERVAL_MS, ' ', { signal })) response.write(space);
  },

  'cut-off'({ response, createResponse }) {
    const body = Buffer.from(createResponse().json);
    response.writeHead(200, { ...JSON_TYPE, 'content-length': body.length });
    response.write(body.subarray(0, body.length >> 1), () => response.destroy());
  },

  html({ response }) {
    response
      .writeHead(200, { 'content-type': 'text/html' })
      .end('<!doctype html><h1>Sign in to continue</h1>');
  },

  async oversized({ response, createResponse }) {
    const padding = Array<Buffer>(HUGE_BODY_MB).fill(Buffer.alloc(MEGABYTE, ' '));
    await pipeline([...padding, createResponse().json], response.writeHead(200, JSON_TYPE));
  },

  async 'over-compressed'({ response }) {
    overCompressedBody ??= compress(Buffer.alloc(HUGE_BODY_MB * MEGABYTE, ' '));
    const body = await overCompressedBody;
    response.writeHead(200, GZIPPED_JSON).end(body);
  },
};
