import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseSearch, toParameters } from '../../src/web/url-parameters.ts';
import { SEEDED } from '../analytics/arbitraries.ts';

it.for([
  ['?journey=a&state=x&path=y&at=z', ['path=y', 'at=z']],
  ['?journey=a&finding=x&failed', ['failed=']],
  ['?journey=a&after=x&beside=y&exact=baseline', ['after=x', 'beside=y', 'exact=baseline']],
  ['?journey=a&journey=b&history=30', ['history=30']],
  ['?release=a&release=b&policy={broken', ['release=b', 'policy={broken']],
  ['?journey=a&history=many', ['history=many']],
  ['? Journey = a &release=&failed=false&window=2026-12-01', []],
] as const)('reports the parameters of %s that do not apply', ([search, expected]) => {
  expect(parseSearch(search).ignoredParameters.map((parameter) => parameter.join('='))).toEqual(expected);
});

it.for([
  ['', false],
  ['?release=v2&baseline=v1', false],
  ['?run=v2&baseline=v1', false],
  ['?run=v2', true],
  ['?window=..', true],
  ['?case=x', true],
] as const)('routes "%s" to a journey: %s', ([search, expected]) => {
  expect(parseSearch(search).isJourneyPage).toBe(expected);
});

it('serializes any parsed view to a URL that parses to the same view, with no ignored parameter', () => {
  const names =
    'journey run release baseline exact policy window history pinned finding disagreements state path at failed after case beside other';
  const parameter = fc.tuple(
    fc.constantFrom(...names.split(' ')),
    fc.constantFrom('', 'a', ' b ', '0', '7', 'release', 'baseline', '{}', 'a..b'),
  );
  const property = fc.property(fc.array(parameter, { maxLength: 7 }), (parameters) => {
    const { view } = parseSearch(new URLSearchParams(parameters).toString());

    expect(parseSearch(new URLSearchParams(toParameters(view)).toString())).toMatchObject({
      view,
      ignoredParameters: [],
    });
  });
  fc.assert(property, { ...SEEDED, numRuns: 2_000 });
});
