import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseExactJson } from '../../../src/vendors/decode.ts';
import { decodePage } from '../../../src/vendors/patronus/decode-page.ts';
import { decodeRow } from '../../../src/vendors/patronus/wire.ts';

/** Row values that look like the start of the next row, or that a chunk boundary could corrupt. */
const metadata = fc.constantFrom(
  'null',
  '[{"id":1},{"id":2},{"id":3}]',
  JSON.stringify('},{"id":"7"}]'),
  '{"trace":123456789012345678901}',
  '"naïve 日本語 🎉"',
);

/** Up to about 2 MB, which is several chunks. */
const rows = fc
  .array(fc.record({ metadata, length: fc.integer({ min: 0, max: 100_000 }) }), {
    maxLength: 50,
    size: 'max',
  })
  .map((shapes) =>
    shapes.map(
      ({ metadata, length }, index) =>
        `{"id":${9007199254740993n + BigInt(index)},"explanation":"${'é'.repeat(length / 2)}","evaluation_metadata":${metadata}}`,
    ),
  );

const layout = fc.constantFrom(
  (list) => `{"results":[${list.join(',')}]}`,
  (list) => `{"results":[${list.join(',')}],"similar":[${list.join(',')}]}`,
  (list) => `{"total":1,"results":[${list.join(',')}]}`,
  (list) => `{"results": [\n${list.join(',\n')}\n]}`,
);

it('decodes a page in chunks to the same rows as in one parse', async () => {
  const property = fc.asyncProperty(rows, layout, async (list, write) => {
    const page = write(list);
    const decoded = await decodePage(Buffer.from(page));
    expect(decoded).toHaveLength(list.length);
    expect(decoded).toEqual(parseExactJson('PATRONUS', page).results.map(decodeRow));
  });
  await fc.assert(property, { seed: 3, numRuns: 80 });
});

it('rejects a page that is truncated or has a malformed row at any offset', async () => {
  const property = fc.asyncProperty(rows, fc.nat(), async (list, position) => {
    const page = Buffer.from(`{"results":[${list.join(',')}]}`);
    const broken = list.toSpliced(position % (list.length + 1), 0, '{"id":"1",}');
    for (const bad of [page.subarray(0, position % page.length), `{"results":[${broken.join(',')}]}`])
      await expect(decodePage(Buffer.from(bad))).rejects.toThrow('it is not JSON');
  });
  await fc.assert(property, { seed: 3, numRuns: 40 });
});
