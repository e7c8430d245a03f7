import type { EvaluationResult } from '../../vendors/patronus/wire.ts';
import type { Readable } from '../../vendors/unreadable.ts';
import { builder, nullable } from '../builder.ts';
import { defineVendorFields } from '../vendor-fields.ts';

type Attachment = NonNullable<Readable<EvaluationResult>['evaluated_model_attachments']>[number];
type AdditionalInfo = NonNullable<Readable<EvaluationResult>['additional_info']>;
type ConfidenceInterval = NonNullable<Readable<AdditionalInfo>['confidence_interval']>;

export const TagRef = builder.objectRef<{ key: string; value: string }>('EvaluationTag').implement({
  description: 'A label that the app put on a result.',
  fields: (t) => ({
    key: t.exposeString('key', { description: "The tag's name." }),
    value: t.exposeString('value', {
      description: 'Its value. One that was stored as no string is written as JSON.',
    }),
  }),
});

export const AttachmentRef = builder.objectRef<Attachment>('EvaluationAttachment').implement({
  description: 'A file that was judged along with the text.',
  fields: (t) => ({
    url: t.exposeString('url', {
      description: 'As the app gave it. Check its scheme before making a link of it.',
    }),
    mediaType: t.exposeString('media_type', { description: 'Such as `image/png`.' }),
    usageType: t.exposeString('usage_type', nullable('What it went with, such as `evaluated_model_input`.')),
  }),
});

const ConfidenceIntervalRef = builder
  .objectRef<ConfidenceInterval>('EvaluationConfidenceInterval')
  .implement({
    description: "Patronus's own estimate of how sure a score is.",
    fields: (t) => ({
      strategy: t.exposeString('strategy', { description: 'How Patronus worked it out.' }),
      alpha: t.exposeFloat('alpha', { description: 'Its significance level.' }),
      lower: t.exposeFloat('lower', nullable('Its lower end.')),
      median: t.exposeFloat('median', nullable('Its middle.')),
      upper: t.exposeFloat('upper', nullable('Its upper end.')),
    }),
  });

export const AdditionalInfoRef = builder.objectRef<AdditionalInfo>('EvaluationAdditionalInfo').implement({
  description: 'Details that only some evaluators give.',
  fields: defineVendorFields<AdditionalInfo>((t) => ({
    positions: t.expose('positions', {
      type: 'JSON',
      ...nullable('The spans of text that the verdict is about, usually as `[start, end]` pairs.'),
    }),
    extra: t.expose('extra', { type: 'JSON', ...nullable("Anything else, in the evaluator's own form.") }),
    confidenceInterval: t.expose('confidence_interval', {
      type: ConfidenceIntervalRef,
      ...nullable('How sure the score is.'),
    }),
  })),
});
