import type { JudgeAccuracy } from '../../analytics/judge-accuracy.ts';
import { loadJudgeAccuracy } from '../../domain/judge-accuracy.ts';
import { builder, nullable } from '../builder.ts';
import { EvaluationFilterInput } from './evaluation-filter.ts';
import { PassRateRef } from './pass-rate.ts';

const JudgeAccuracyRef = builder.objectRef<JudgeAccuracy>('JudgeAccuracy').implement({
  description: "How people's feedback in Patronus rated the verdicts of one criterion.",
  fields: (t) => ({
    criteria: t.exposeString('criteria', { description: "The criterion's name, over all its revisions." }),
    upheld: t.expose('upheld', {
      type: PassRateRef,
      description:
        'Over the verdicts that have feedback: `passed` counts those marked as right, and `failed` those marked as wrong.',
    }),
    falsePasses: t.exposeInt('falsePasses', { description: 'How many passes people marked as wrong.' }),
    falseFailures: t.exposeInt('falseFailures', { description: 'How many failures people marked as wrong.' }),
  }),
});

builder.queryField('judgeAccuracy', (t) =>
  t.field({
    type: [JudgeAccuracyRef],
    ...nullable(
      'How often people upheld each Patronus judge that has feedback, least trusted first: by the upper bound of `upheld`. ' +
        'People choose what to review, often the verdicts that look wrong, so the rate holds for the reviewed verdicts and not for all of them.',
    ),
    args: {
      filter: t.arg({
        type: EvaluationFilterInput,
        description: 'Which results count. Times are those of the results, not of their feedback.',
      }),
    },
    resolve: (_root, { filter }, { project }) => loadJudgeAccuracy(project, filter),
  }),
);
