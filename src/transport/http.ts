import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { Dispatcher } from 'undici';
import { createBadResponseError, CANCELLED, GatewayError, ignoreIoError } from '../errors.ts';
import { BYTES_PER_MB, createLimitError, type Limits } from '../limits.ts';
import { formatMb, INCREASE_HEAP_HINT } from '../memory/budget.ts';
import type { Call, ResponseHeaders } from './call.ts';
import { VendorCallError, createConnectionError } from './errors.ts';
import { VENDOR_RESPONSES } from './memory.ts';

export interface HttpResponse {
  status: number;
  headers: ResponseHeaders;
  /** Present only for a 2xx. The body of an error may quote a prompt, so it is discarded. */
  body?: Buffer;
}

export type Exchange = (call: Call) => Promise<HttpResponse>;

const inflate = promisify(gunzip);
const isSuccess = (status: number) => status >= 200 && status < 300;

/** Returns a function that sends one HTTP request. It follows no redirect, which would send the key to another host. */
export function createExchange(
  dispatcher: Dispatcher,
  limits: Limits,
  maxDecodableBytes = Infinity,
): Exchange {
  const limitBytes = Math.floor(limits.MAX_REPLY_MB * BYTES_PER_MB);
  const getMaxBytes = ({ request }: Call) =>
    Math.min(limitBytes, maxDecodableBytes, request.maxBytes ?? Infinity);

  function createTooLargeError(call: Call) {
    const { vendor } = call.account;
    const { hint } = call.request.use ?? VENDOR_RESPONSES;
    if (limitBytes <= maxDecodableBytes) return createLimitError(limits, 'MAX_REPLY_MB', { vendor }, hint);
    const description = `sent a reply of more than the ${formatMb(maxDecodableBytes)} MB that there is memory to read.`;
    return new VendorCallError(call, 'LIMIT_EXCEEDED', `${description} ${hint} ${INCREASE_HEAP_HINT}`);
  }

  function receive(call: Call) {
    const { account, request } = call;
    const { signal } = call.controller;
    return new Promise<HttpResponse & { chunks: Buffer[] }>((resolve, reject) => {
      signal.throwIfAborted();
      const response = { status: 0, headers: {}, chunks: [] as Buffer[] };
      let [bytes, expectedBytes] = [0, 0];
      let exchange: Dispatcher.DispatchController | undefined;

      function abort() {
        // Rejecting here frees the slot even while a connection is still being made.
        reject(signal.reason as Error);
        exchange?.abort(signal.reason as Error);
      }

      function updateExpectedBytes(minBytes: number) {
        if (!(minBytes > expectedBytes)) return;
        expectedBytes = minBytes;
        if (minBytes > getMaxBytes(call)) exchange?.abort(createTooLargeError(call));
        else call.onBytes(minBytes);
      }

      signal.addEventListener('abort', abort);
      dispatcher.dispatch(
        {
          origin: account.origin,
          path: account.pathPrefix + request.path,
          method: request.body ? 'POST' : 'GET',
          headers: request.body
            ? { ...account.headers, 'content-type': 'application/json' }
            : account.headers,
          body: request.body,
        },
        {
          onRequestStart(controller) {
            exchange = controller;
            if (signal.aborted) abort();
          },
          onResponseStart(_controller, status, headers) {
            response.status = status;
            response.headers = headers;
            if (status < 300) {
              updateExpectedBytes(Number(headers['content-length']));
              return;
            }
            resolve(response);
            // If an error's body did not arrive with its headers, drop the connection instead of waiting.
            setImmediate(() => exchange?.abort(CANCELLED));
          },
          onResponseData(_controller, chunk) {
            if (!isSuccess(response.status)) return;
            response.chunks.push(chunk);
            updateExpectedBytes((bytes += chunk.length));
          },
          onResponseEnd() {
            exchange = undefined;
            signal.removeEventListener('abort', abort);
            resolve(response);
          },
          onResponseError(_controller, error) {
            signal.removeEventListener('abort', abort);
            reject(error instanceof GatewayError ? error : createConnectionError(call, error));
          },
        },
      );
    });
  }

  async function decompress(call: Call, body: Buffer) {
    try {
      return await inflate(body, { maxOutputLength: getMaxBytes(call), chunkSize: 256 * 1024 });
    } catch (error) {
      if (error instanceof RangeError) throw createTooLargeError(call);
      ignoreIoError(error);
      throw createBadResponseError(call.account.vendor, 'its gzip is broken');
    }
  }

  return async (call) => {
    const { status, headers, chunks } = await receive(call);
    if (!isSuccess(status)) return { status, headers };
    let body = Buffer.concat(chunks.splice(0));
    if (/gzip/i.test(String(headers['content-encoding']))) {
      body = await decompress(call, body);
      call.onBytes(body.length);
    }
    return { status, headers, body };
  };
}
