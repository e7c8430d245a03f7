import { parse, print } from 'graphql';
import type { Settings } from '../../config.ts';
import { prefixDocument } from '../../type-prefix.ts';
import { CommandError } from '../command-error.ts';
import type { Connection, GraphRequest, GraphResponse } from './connection.ts';
import { ResponseError } from './errors.ts';

/** Where the graph runs. With neither option, it runs in this process on the user's vendor keys. */
export interface GraphOptions {
  url?: string;
  demo?: boolean;
}

/** Every gateway has this type, so the text before its name is the TYPE_PREFIX. */
const KNOWN_TYPE = 'EvaluationResultConnection';
const ROOT_TYPES = '{ __schema { queryType { fields { type { name } } } } }';

interface RootTypes {
  __schema?: { queryType: { fields: { type: { name: string | null } }[] } };
}

function unwrapData<Data>({ data, errors }: GraphResponse<Data>): Data {
  if (errors) throw new ResponseError(errors);
  return data as Data;
}

/** The client through which every command queries the graph, in process or remote. */
export class Graph {
  readonly #connection: Connection;
  #typePrefix: string | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Executes a document unchanged. */
  execute<Data>(request: GraphRequest): Promise<GraphResponse<Data>> {
    return this.#connection.execute(request) as Promise<GraphResponse<Data>>;
  }

  /** Executes one of our own documents, with the gateway's TYPE_PREFIX applied. */
  async query<Data>(request: GraphRequest): Promise<GraphResponse<Data>> {
    this.#typePrefix ??= await this.#findTypePrefix();
    return this.execute({ ...request, query: print(prefixDocument(parse(request.query), this.#typePrefix)) });
  }

  /** As `query`, but returns the data, and throws a `ResponseError` if there is any error. */
  async read<Data>(request: GraphRequest): Promise<Data> {
    return unwrapData(await this.query<Data>(request));
  }

  async #findTypePrefix(): Promise<string> {
    const { __schema: schema } = unwrapData(await this.execute<RootTypes>({ query: ROOT_TYPES }));
    const name = schema?.queryType.fields.find(({ type }) => type.name?.endsWith(KNOWN_TYPE))?.type.name;
    if (!name) throw new CommandError('That GraphQL server is not an evalgraph gateway. Check --url.');
    return name.slice(0, -KNOWN_TYPE.length);
  }
}

/** Imports are dynamic, so that a command with --url does not load the gateway. */
async function connect(settings: Settings, { url, demo }: GraphOptions): Promise<Connection> {
  if (url !== undefined) return (await import('./remote.ts')).connectRemote(url, settings);
  const { connectDemo, connectLocal } = await import('./local.ts');
  return demo ? connectDemo(settings) : connectLocal(settings);
}

export async function withGraph<Result>(
  settings: Settings,
  options: GraphOptions,
  use: (graph: Graph) => Promise<Result>,
): Promise<Result> {
  const connection = await connect(settings, options);
  try {
    return await use(new Graph(connection));
  } finally {
    await connection.close();
  }
}
