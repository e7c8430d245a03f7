import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { promisify } from 'node:util';
import { brotliCompress, brotliCompressSync, constants, gzip, gzipSync } from 'node:zlib';
import Negotiator from 'negotiator';
import type { HttpRequest } from './http-request.ts';

export const PLAIN_JSON = 'application/json; charset=utf-8';

const MIN_COMPRESSED_BYTES = 1024;

/** Below this size, compressing takes less CPU than handing the work to the thread pool. */
const MIN_ASYNC_BYTES = 16 * 1024;

// Fast levels: higher ones cost several times the CPU for a few percent of JSON.
const BROTLI_OPTIONS = { params: { [constants.BROTLI_PARAM_QUALITY]: 3 } };
const GZIP_LEVEL = 3;

const COMPRESSORS = {
  br: async (bytes: Buffer) =>
    bytes.length < MIN_ASYNC_BYTES
      ? brotliCompressSync(bytes, BROTLI_OPTIONS)
      : promisify(brotliCompress)(bytes, BROTLI_OPTIONS),
  gzip: async (bytes: Buffer) =>
    bytes.length < MIN_ASYNC_BYTES
      ? gzipSync(bytes, { level: GZIP_LEVEL })
      : promisify(gzip)(bytes, { level: GZIP_LEVEL, chunkSize: 64 * 1024 }),
};

type Encoding = keyof typeof COMPRESSORS;
const ENCODINGS = Object.keys(COMPRESSORS);

/** The bytes of a response. One that is sent many times is compressed once for each encoding. */
export class Body {
  readonly bytes: Buffer<ArrayBuffer>;
  readonly #compressed: Partial<Record<Encoding, Promise<Uint8Array>>> = {};

  constructor(content: string) {
    this.bytes = Buffer.from(content);
  }

  /** Returns the best encoding that the client accepts, or undefined for a small body. */
  negotiateEncoding(req: IncomingMessage): Encoding | undefined {
    if (this.bytes.length < MIN_COMPRESSED_BYTES || !req.headers['accept-encoding']) return undefined;
    return new Negotiator(req).encoding(ENCODINGS) as Encoding | undefined;
  }

  /** Copies the output, because zlib returns a slice that would retain its whole chunk. */
  compress(encoding: Encoding): Promise<Uint8Array> {
    return (this.#compressed[encoding] ??= COMPRESSORS[encoding](this.bytes).then(
      (bytes) => new Uint8Array(bytes),
    ));
  }
}

export async function send(
  { req, res }: HttpRequest,
  status: number,
  headers: OutgoingHttpHeaders,
  body: Body,
): Promise<void> {
  const encoding = body.negotiateEncoding(req);
  const bytes = encoding ? await body.compress(encoding) : body.bytes;
  if (encoding) res.setHeader('content-encoding', encoding);
  res.writeHead(status, { ...headers, 'content-length': bytes.length }).end(bytes);
}

export const sendJson = (
  request: HttpRequest,
  status: number,
  json: unknown,
  headers?: OutgoingHttpHeaders,
) => send(request, status, { 'content-type': PLAIN_JSON, ...headers }, new Body(JSON.stringify(json)));
