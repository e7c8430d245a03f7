import { expect, it } from 'vitest';
import { formatPercent } from '../src/format.ts';

it.each([
  [0, '0%'],
  [0.004, '<1%'],
  [0.007, '1%'],
  [0.993, '99%'],
  [0.996, '>99%'],
  [1, '100%'],
])('formats %d as %s', (ratio, expected) => expect(formatPercent(ratio)).toBe(expected));
