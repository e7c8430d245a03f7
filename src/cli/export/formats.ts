import { stringify } from 'csv-stringify/sync';
import { toJson } from '../printing.ts';
import { toHeader, type Columns } from './columns.ts';
import type { Row } from './rows.ts';

type Format = (rows: Row[], columns: Columns, isFirst: boolean) => { text: string; truncatedCount: number };

/** A spreadsheet keeps 15 digits of a number, so it would turn a Patronus id into another. */
const LONG_NUMBER = /^\d{16,}$/;

/** Excel's limit, in UTF-16 code units. It moves the excess of a longer cell into new rows. */
export const MAX_CELL_LENGTH = 32_767;

const FORMULA_START = /^[=+\-@\t\r＝＋－＠]/;

/** The apostrophe that escapes a formula counts towards the cell's length. */
const getMaxLength = (text: string) => MAX_CELL_LENGTH - Number(FORMULA_START.test(text));

function truncateCell(text: string): string {
  const marker = `… [truncated from ${text.length} characters]`;
  return text.slice(0, getMaxLength(text) - marker.length).replace(/[\ud800-\udbff]$/, '') + marker;
}

const formatCsv: Format = (rows, columns, isFirst) => {
  let truncatedCount = 0;
  function toCell(text: string): string {
    if (text.length > getMaxLength(text)) {
      truncatedCount++;
      return truncateCell(text);
    }
    return LONG_NUMBER.test(text) ? toCell(`'${text}`) : text;
  }
  const text = stringify(rows, {
    columns: toHeader(columns),
    header: isFirst,
    // Without a byte order mark, Excel reads UTF-8 as the local code page.
    bom: isFirst,
    record_delimiter: 'windows',
    quoted_match: /[\r\n]/,
    escape_formulas: true,
    cast: { boolean: String, string: toCell, object: (value) => toCell(JSON.stringify(value)) },
  });
  return { text, truncatedCount };
};

const formatJsonLines: Format = (rows) => ({
  text: rows.map((row) => `${toJson(row)}\n`).join(''),
  truncatedCount: 0,
});

export const FORMATS = { csv: formatCsv, jsonl: formatJsonLines };
