import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { Settings } from '../config.ts';
import { decodeText } from '../decode-text.ts';
import { quote } from '../errors.ts';
import { toJsonObject, toText } from './arguments.ts';
import { CommandError, getErrorCode } from './command-error.ts';
import { describeErrors } from './graph/errors.ts';
import { withGraph, type GraphOptions } from './graph/graph.ts';
import { printError, toJson } from './printing.ts';
import { listTimeVariables, resolveTimes } from './time.ts';

export interface QueryOptions extends GraphOptions {
  variables?: string;
  operation?: string;
}

async function readDocument(file: string | undefined): Promise<string> {
  const isPiped = file === undefined || file === '-';
  const source = isPiped ? 'standard input' : quote(file);
  const usageHint = `Name a file, or pipe a document in: echo '{ journeys { id } }' | evalgraph query`;
  if (file === undefined && process.stdin.isTTY) throw new CommandError(usageHint);

  const bytes = await buffer(isPiped ? process.stdin : createReadStream(file)).catch((error: unknown) => {
    throw new CommandError(`Cannot read ${source} (${getErrorCode(error)}). ${usageHint}`);
  });
  const text = decodeText(bytes);
  if (text === undefined)
    throw new CommandError(`The document in ${source} is not UTF-8. Save it in that encoding.`);
  return text;
}

/** Prints the response to a document, and returns whether it is free of errors. */
export async function runQuery(settings: Settings, file: string | undefined, options: QueryOptions) {
  const variables = toJsonObject('--variables', options.variables);
  const operationName = toText('--operation', options.operation);
  const query = await readDocument(file);
  const request = {
    query,
    operationName,
    variables: resolveTimes('--variables', variables, listTimeVariables(query)),
  };
  const response = await withGraph(settings, options, (graph) => graph.execute(request));
  console.log(toJson(response, 2));
  // When the response goes to a file or a pipe, nothing else would say why the command failed.
  if (response.errors && !process.stdout.isTTY) printError(describeErrors(response.errors));
  return response.errors === undefined;
}
