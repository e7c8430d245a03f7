import { toSingleLine } from './label.ts';

/** Escaped markup. A plain string is always escaped. */
export interface Xml {
  readonly markup: string;
}

export type Attributes = Record<string, string | number | undefined>;

const escapeXml = (text: string) =>
  toSingleLine(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

export const roundCoordinate = (value: number) => Number(value.toFixed(1));

export function createElement(name: string, attributes: Attributes, ...children: (Xml | string)[]): Xml {
  const pairs = Object.entries(attributes).map(([key, value]) =>
    value === undefined
      ? ''
      : ` ${key}="${typeof value === 'number' ? roundCoordinate(value) : escapeXml(value)}"`,
  );
  const content = children.map((child) => (typeof child === 'string' ? escapeXml(child) : child.markup));
  return { markup: `<${name}${pairs.join('')}>${content.join('')}</${name}>` };
}
