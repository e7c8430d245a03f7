import { z } from 'zod';
import { readReport, toEndTimestamp, type Failure } from '../monitor/report.ts';
import { truncate } from '../report/text.ts';
import { createInputSchema, defineTool, nameSchema } from './tool.ts';

const MAX_TEXT_LENGTH = 400;

function summarizeFailure({
  id,
  createdAt,
  evaluatedModelInput,
  evaluatedModelOutput,
  explanation,
}: Failure) {
  const [input, output, reason] = [evaluatedModelInput, evaluatedModelOutput, explanation].map(
    (text) => text && truncate(text, MAX_TEXT_LENGTH),
  );
  return { id, createdAt, input, output, explanation: reason };
}

export const reviewProduction = defineTool({
  name: 'review_production',
  description:
    "Says what got worse in an LLM app's production traffic, for whom and since when (OK, ALERT or NO_DATA), from Patronus AI's evaluations. Each finding has its newest failures, and what the newest release's review says of the same criterion. With no arguments, it compares the last 24 hours with the 14 days before.",
  input: createInputSchema({
    app: nameSchema.optional().describe('Only this Patronus app.'),
    criteria: nameSchema.optional().describe('Only this criterion.'),
    hours: z.int().min(1).optional().describe('How many hours to review.'),
    referenceDays: z.int().min(1).optional().describe('How many days before those hours to compare with.'),
    end: nameSchema
      .optional()
      .describe('When the hours end: a date, a time in UTC, or an age such as 2d. By default, now.'),
  }),
  async run({ graph }, { app, criteria, hours, referenceDays, end }, signal) {
    const variables = {
      filter: { app, criteria },
      hours,
      referenceDays,
      end: end && toEndTimestamp('end', end),
    };
    const report = await readReport(graph, variables, signal);
    return {
      data: {
        ...report,
        findings: report.findings.map(({ results, ...finding }) => ({
          ...finding,
          newestFailures: results?.nodes.map(summarizeFailure),
        })),
        detailsError: report.detailsError ?? undefined,
      },
      hint: "For more failures, or a criterion's periods and segments, pass productionReview to the query tool. For a finding's releaseFindings, call review_release.",
    };
  },
});
