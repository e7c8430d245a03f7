import type { FieldRef } from '@pothos/core';
import { DEFAULT_DETOURS } from '../../domain/diagrams.ts';
import type { TestCaseSet } from '../../domain/test-case-set.ts';
import { createInputError } from '../../errors.ts';
import { validateBeforeExecution } from '../arguments.ts';
import { builder, nullable, type Types } from '../builder.ts';
import { VendorEnum } from '../evaluation/metric-result.ts';

const DiagramFormatEnum = builder.enumType('DiagramFormat', {
  description: 'How to write a diagram.',
  values: {
    MERMAID: { description: 'A Mermaid flowchart, to paste in a pull request.' },
    SVG: { description: 'A finished picture, to save as a file or to place in a page.' },
  },
});

function checkDetours(detours: number) {
  if (detours < 0) throw createInputError('detours', 'must be 0 or more');
}

export const defineDiagramField = <Parent>(
  t: PothosSchemaTypes.ObjectFieldBuilder<Types, Parent>,
  getSet: (parent: Parent) => TestCaseSet,
): FieldRef<Types> =>
  t.string({
    ...nullable(
      'The states and edges, with how many conversations took each edge, left their path by it, or stopped at a state. If the journey cannot be read, states show their ids and the diagram says so.',
    ),
    args: {
      format: t.arg({ type: DiagramFormatEnum, defaultValue: 'MERMAID', description: 'How to write it.' }),
      shadeBy: t.arg({
        type: VendorEnum,
        description:
          "Gives each state a failure rate: Patronus's for the answers given there, or Confident's for the conversations that passed through. Only `PATRONUS` calls Patronus.",
      }),
      detours: t.arg.int({
        defaultValue: DEFAULT_DETOURS,
        description:
          'The most moves to draw that neither the journey nor a test intended. The rarer ones are folded away, and a note counts them.',
        ...validateBeforeExecution(checkDetours),
      }),
    },
    resolve: (parent, style, { project }) => project.diagrams.draw(getSet(parent), style),
  });
