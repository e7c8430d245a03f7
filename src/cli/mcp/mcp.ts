import { finished } from 'node:stream/promises';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Settings } from '../../config.ts';
import { withGraph, type GraphOptions } from '../graph/graph.ts';
import { loadPolicyToSend } from '../review/policy-input.ts';
import { listFailures } from './list-failures.ts';
import { readConversation } from './read-conversation.ts';
import { reviewProduction } from './review-production.ts';
import { reviewRelease } from './review-release.ts';
import { describeSchema, runQuery } from './schema-tools.ts';

const TOOLS = [reviewRelease, listFailures, readConversation, reviewProduction, describeSchema, runQuery];

const INSTRUCTIONS =
  'Test results of an LLM app, from Confident AI and Patronus AI. To learn why a release is held, call review_release, then list_failures, then read_conversation. To learn what got worse in production, call review_production.';

/** Serves the tools on standard input and output until the client closes its end. */
export async function serveMcp(settings: Settings, options: GraphOptions, version: string): Promise<void> {
  const policy = await loadPolicyToSend(settings, options);
  return withGraph(settings, options, async (graph) => {
    const connection = serveStdio(() => {
      const server = new McpServer({ name: 'evalgraph', version }, { instructions: INSTRUCTIONS });
      for (const register of TOOLS) register(server, { graph, policy });
      return server;
    });
    await finished(process.stdin, { writable: false });
    await connection.close();
  });
}
