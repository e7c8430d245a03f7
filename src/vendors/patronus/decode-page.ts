/**
 * Decodes a search page, often 2 MB, in chunks, yielding to the event loop between them.
 *
 * A chunk ends at the next byte sequence that looks like the start of a row. Parsing validates that boundary: a chunk
 * that ends anywhere but between two rows is not a valid JSON list. The rest of the page is then decoded at once.
 */
import { GatewayError, rethrowUnless } from '../../errors.ts';
import { yieldToEventLoop } from '../../event-loop.ts';
import { parseExactJson, parseShape } from '../decode.ts';
import { decodeRow, searchResponse, type Row } from './wire.ts';

/** About 10 ms of work. */
const CHUNK_BYTES = 512 * 1024;

/** The start of a page, and then the start of its first row, which the other rows share. */
const PAGE_PREFIX = /^\{"results":\[(?=(\{"\w+":))/;
const [LIST_START, LIST_END] = [Buffer.from('['), Buffer.from(']')];

const parseJson = (json: Buffer) => parseExactJson('PATRONUS', json.toString());

function tryParseList(items: Buffer): unknown[] | undefined {
  try {
    return parseJson(Buffer.concat([LIST_START, items, LIST_END])) as unknown[];
  } catch (error) {
    rethrowUnless(error, GatewayError);
    return undefined;
  }
}

function* splitIntoChunks(page: Buffer): Generator<unknown[]> {
  const [prefix = '', rowStart] = PAGE_PREFIX.exec(page.toString('latin1', 0, 100)) ?? [];
  let start = prefix.length;
  while (rowStart) {
    const comma = page.indexOf(`,${rowStart}`, start + CHUNK_BYTES);
    const chunk = comma > 0 && tryParseList(page.subarray(start, comma));
    if (!chunk) break;
    yield chunk;
    start = comma + 1;
  }
  const isUnsplit = start === prefix.length;
  const rest = isUnsplit ? page : Buffer.concat([page.subarray(0, prefix.length), page.subarray(start)]);
  yield parseShape('PATRONUS', searchResponse, parseJson(rest)).results;
}

export async function decodePage(page: Buffer): Promise<Row[]> {
  const rows: Row[] = [];
  for (const chunk of splitIntoChunks(page)) {
    if (rows.length > 0) await yieldToEventLoop();
    for (const json of chunk) rows.push(decodeRow(json));
  }
  return rows;
}
