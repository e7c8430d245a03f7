import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { describeKnownNames, findClosestName, matchMetricNames } from '../src/metric-names.ts';

const nameArbitrary = fc.stringMatching(/^[a-z][a-z -]{3,20}[a-z]$/);

it('matches a name in any letter case, with or without the prefix and surrounding spaces', () => {
  const prefixArbitrary = fc.constantFrom('', 'patronus:');
  fc.assert(
    fc.property(nameArbitrary, prefixArbitrary, prefixArbitrary, (name, inputPrefix, storedPrefix) => {
      const input = ` ${inputPrefix}${name} `.toUpperCase();
      expect(matchMetricNames(input, [storedPrefix + name, `${name}2`])).toEqual([storedPrefix + name]);
    }),
    { seed: 1 },
  );
});

it('prefers an exact match', () => {
  expect(matchMetricNames('Tone', ['tone', 'Tone', 'patronus:tone'])).toEqual(['Tone']);
  expect(matchMetricNames('TONE', ['tone', 'Tone', 'Tone'])).toEqual(['tone', 'Tone']);
});

it.each([
  ['halucination', 'patronus:hallucination'],
  ['tnoe', 'Tone'],
  ['latency', undefined],
])('suggests for %s the name %s', (input, expected) => {
  expect(findClosestName(input, ['Tone', 'patronus:hallucination'])).toBe(expected);
});

it('lists at most 20 names, the closest first', () => {
  const names = [...Array.from({ length: 30 }, (_, index) => `check-${index}`), 'tone'];

  expect(describeKnownNames('tome', names)).toMatch(
    /^"tone" \(the closest match\), "check-0", .*, and 11 more$/,
  );
  expect(describeKnownNames('tome', [])).toBe('none');
});
