import type { IncomingMessage } from 'node:http';
import { promisify } from 'node:util';
import { brotliDecompress, unzip, zstdDecompress } from 'node:zlib';
import readStream, { type RawBodyError } from 'raw-body';
import { createRequestError, quote, ignoreIoError } from '../errors.ts';
import { BYTES_PER_MB, createLimitError, type Limits } from '../limits.ts';

const utf8 = new TextDecoder();

type Decompressor = (bytes: Buffer, options: { maxOutputLength: number }) => Promise<Buffer>;

const DECOMPRESSORS = new Map<string, Decompressor>([
  ['gzip', promisify(unzip)],
  ['x-gzip', promisify(unzip)],
  ['deflate', promisify(unzip)],
  ['br', promisify(brotliDecompress)],
  ['zstd', promisify(zstdDecompress)],
]);

export const getMaxBodyBytes = (limits: Limits) => Math.floor(limits.MAX_BODY_MB * BYTES_PER_MB);
export const createBodyTooLargeError = (limits: Limits) =>
  createLimitError(limits, 'MAX_BODY_MB', { http: { status: 413 } });

async function readBytes(req: IncomingMessage, limits: Limits): Promise<Buffer> {
  try {
    return await readStream(req, { limit: getMaxBodyBytes(limits), length: req.headers['content-length'] });
  } catch (error) {
    // A client that is still sending would otherwise get a broken pipe instead of the response.
    req.resume();
    const { status } = error as Partial<RawBodyError>;
    if (status === undefined) ignoreIoError(error);
    throw status === 413 ? createBodyTooLargeError(limits) : createRequestError('The body was cut off.');
  }
}

async function decompress(bytes: Buffer, encoding: string, limits: Limits): Promise<Buffer> {
  const decompressor = DECOMPRESSORS.get(encoding);
  if (!decompressor) {
    throw createRequestError(
      `Content-Encoding ${quote(encoding)} is not supported. Use gzip, deflate, br, zstd or none.`,
      415,
    );
  }
  try {
    return await decompressor(bytes, { maxOutputLength: getMaxBodyBytes(limits) });
  } catch (error) {
    if (error instanceof RangeError) throw createBodyTooLargeError(limits);
    ignoreIoError(error);
    throw createRequestError(`The body is not valid ${encoding}, though its Content-Encoding says so.`);
  }
}

/** Returns the body as text, decompressed and without its byte order mark. */
export async function readBody(req: IncomingMessage, limits: Limits): Promise<string> {
  // A server that mounts the gateway may have parsed the body already.
  if (req.readableEnded && 'body' in req) return JSON.stringify(req.body);
  const bytes = await readBytes(req, limits);
  const encoding = req.headers['content-encoding']?.toLowerCase() || 'identity';
  return utf8.decode(encoding === 'identity' ? bytes : await decompress(bytes, encoding, limits));
}
