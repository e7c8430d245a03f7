import { createRequire } from 'node:module';
import type { Mermaid } from 'mermaid';
import { expect, it } from 'vitest';
import { startGateway } from '../gateway.ts';
import { setUpBrowser } from '../web/browser.ts';
import { MARKUP_NAMES, createMarkupJourney, createJourneyDataset } from './journeys.ts';

declare const mermaid: Mermaid;

const newPage = setUpBrowser();
const shown = MARKUP_NAMES.map((name) => name.replace('\n', ' '));
const unspaced = (text: string) => text.replaceAll(' ', '');

const diagramOf = async (
  gateway: Awaited<ReturnType<typeof startGateway>>,
  format: string,
): Promise<string> =>
  (await gateway.data(`{ journey(id: "shop") { results { diagram(format: ${format}) } } }`)).journey.results
    .diagram;

/** The text of each node and edge label, once Mermaid itself has parsed and drawn the source. */
async function renderMermaid(source: string) {
  const page = await newPage();
  await page.addScriptTag({ path: createRequire(import.meta.url).resolve('mermaid/dist/mermaid.min.js') });
  await page.evaluate(async (text) => {
    document.body.innerHTML = (await mermaid.render('diagram', text)).svg;
  }, source);
  // Mermaid wraps a long label, and drops the space at each break.
  const textsOf = (selector: string) =>
    page
      .locator(selector)
      .evaluateAll((labels) =>
        labels.map((label) =>
          Array.from(label.querySelectorAll('tspan, text:not(:has(tspan))'), (line) => line.textContent).join(
            ' ',
          ),
        ),
      );
  return { nodes: await textsOf('.node'), edges: await textsOf('g.edgeLabel') };
}

async function parseSvg(source: string) {
  return (await newPage()).evaluate((text) => {
    const svg = new DOMParser().parseFromString(text, 'image/svg+xml');
    return {
      elements: [...new Set(Array.from(svg.querySelectorAll('*'), ({ localName }) => localName))].sort(),
      states: Array.from(svg.querySelectorAll('.state'), ({ textContent }) => textContent),
    };
  }, source);
}

const SVG_ELEMENTS = ['desc', 'g', 'path', 'rect', 'svg', 'text', 'title'];

it('gives Mermaid names that it shows as text', async () => {
  const gateway = await startGateway({ dataset: createMarkupJourney() });

  const { nodes } = await renderMermaid(await diagramOf(gateway, 'MERMAID'));

  expect(nodes.map((text) => text.replaceAll('\u2060', ''))).toEqual(shown);
});

it('gives Mermaid every kind of edge, shaded states and the notes in a form that it accepts', async () => {
  const dataset = createJourneyDataset(
    [],
    [
      { journeyStateIds: ['a', 'b'], journeyPath: ['a', 'c', 'a'], success: false },
      { journeyStateIds: ['a', 'c'] },
    ],
  );
  const gateway = await startGateway({ dataset });
  gateway.simulator.fail({ status: 403 }, { path: /journeys\/shop$/ });

  const { nodes, edges } = await renderMermaid(await diagramOf(gateway, 'MERMAID, shadeBy: CONFIDENT'));

  expect(nodes).toEqual([
    'a 50% of 2 failed',
    'b',
    'c 50% of 2 failed',
    expect.stringMatching(/as Confident judged them.*could not be read/),
  ]);
  expect(edges).toEqual(['0', '2 (1 off path)', '1 already off']);
});

it('keeps names as text in the SVG', async () => {
  const { elements, states } = await parseSvg(
    await diagramOf(await startGateway({ dataset: createMarkupJourney() }), 'SVG'),
  );

  expect(elements).toEqual(SVG_ELEMENTS);
  expect(states.map(unspaced)).toEqual(shown.map(unspaced));
});

it('writes well-formed XML from characters that XML forbids', async () => {
  const forbidden = 'a\0b\x1bc\ud800d\uffffe';
  const dataset = createJourneyDataset([[forbidden, 'z']], [], { shop: forbidden, [forbidden]: forbidden });

  const { elements, states } = await parseSvg(await diagramOf(await startGateway({ dataset }), 'SVG'));

  expect(elements).toEqual(SVG_ELEMENTS);
  expect(states).toEqual(['a b c d e', 'Z']);
});
