import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { BIN, createTempDirectory } from '../process.ts';

export const extractData = (text: string) => /<data>\n(.*)\n<\/data>/.exec(text)[1];

/** Starts `evalgraph mcp` with `args`, and connects a client that closes with the test. */
export async function connectMcp(args: string[], cwd = createTempDirectory()) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp', ...args], cwd }),
  );
  onTestFinished(() => client.close());

  async function callTool(name: string, input = {}) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return { text: content[0].text, isError };
  }
  async function readData(name: string, input = {}) {
    const { text, isError } = await callTool(name, input);
    expect(isError, text).toBe(false);
    return JSON.parse(extractData(text));
  }
  return { client, callTool, readData };
}
