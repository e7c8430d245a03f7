import type { McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Policy } from '../../analytics/review/policy.ts';
import type { Graph } from '../graph/graph.ts';
import { toResult, type ToolOutput } from './result.ts';

export const nameSchema = z.string().trim().min(1);

const offset = z.int().min(0).default(0).describe('The character at which to continue a truncated output.');

/** Some clients send null for every optional argument that the model omitted. */
const omitNulls = (values: unknown) =>
  typeof values === 'object' && values !== null
    ? Object.fromEntries(Object.entries(values).filter(([, value]) => value !== null))
    : values;

/** Adds `offset` to `shape`. An unknown argument is rejected, since ignoring it would run another query. */
export const createInputSchema = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess(omitNulls, z.strictObject({ ...shape, offset }));

export interface ToolContext {
  graph: Graph;
  /** The policy to send with a review. */
  policy: Policy;
}

interface Tool<Input> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  run(context: ToolContext, input: Input, signal: AbortSignal): Promise<ToolOutput>;
}

export const defineTool =
  <Input extends { offset: number }>({ name, description, input, run }: Tool<Input>) =>
  (server: McpServer, context: ToolContext) =>
    server.registerTool(
      name,
      { description, inputSchema: input, annotations: { readOnlyHint: true } },
      (values, { mcpReq }) => toResult(run(context, values, mcpReq.signal), values.offset),
    );
