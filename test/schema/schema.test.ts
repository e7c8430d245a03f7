import { readFileSync } from 'node:fs';
import { buildSchema, isEnumType, isSpecifiedScalarType } from 'graphql';
import { expect, it } from 'vitest';
import { createSchema } from '../../src/schema/schema.ts';
import { printClientSdl } from '../../src/schema/sdl.ts';

const committed = readFileSync(new URL('../../schema.graphql', import.meta.url), 'utf8').replaceAll(
  '\r\n',
  '\n',
);

it('has schema.graphql up to date (npm run schema)', () => {
  expect(committed).toBe(printClientSdl(createSchema()));
});

it('describes every type, field, argument and enum value', () => {
  const types = Object.values(buildSchema(committed).getTypeMap()).filter(
    (type) => !type.name.startsWith('__') && !isSpecifiedScalarType(type),
  );
  const parts = types.flatMap((type) => {
    const members = isEnumType(type)
      ? type.getValues()
      : 'getFields' in type
        ? Object.values(type.getFields())
        : [];
    return [type, ...members, ...members.flatMap((member) => member.args ?? [])].map((part) => ({
      type,
      part,
    }));
  });

  expect(parts.length).toBeGreaterThan(400);
  expect(
    parts.filter(({ part }) => !part.description).map(({ type, part }) => `${type.name} ${part.name}`),
  ).toEqual([]);
});
