import { parseConfig, type Settings } from '../config.ts';
import { createPolicyJsonSchema } from '../policy/schema.ts';
import { createSchema } from '../schema/schema.ts';
import { printClientSdl, printSubgraphSdl } from '../schema/sdl.ts';

export interface SchemaOptions {
  client?: boolean;
  policy?: boolean;
}

export function printSchema({ TYPE_PREFIX }: Settings, { client, policy }: SchemaOptions): void {
  if (policy) {
    console.log(JSON.stringify(createPolicyJsonSchema(), null, 2));
    return;
  }
  const schema = createSchema(parseConfig({ TYPE_PREFIX }).TYPE_PREFIX);
  process.stdout.write(client ? printClientSdl(schema) : printSubgraphSdl(schema));
}
