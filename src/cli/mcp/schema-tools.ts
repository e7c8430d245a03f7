import { buildClientSchema, getIntrospectionQuery, printType, type IntrospectionQuery } from 'graphql';
import { z } from 'zod';
import { quote } from '../../errors.ts';
import { CommandError } from '../command-error.ts';
import { ResponseError } from '../graph/errors.ts';
import { defineTool, nameSchema, createInputSchema } from './tool.ts';

export const describeSchema = defineTool({
  name: 'describe_schema',
  description:
    'Describes the GraphQL schema, for use with the query tool. With no arguments, it gives the root fields and the name of every type.',
  input: createInputSchema({
    types: z.array(nameSchema).min(1).optional().describe('The types to give in full, such as ["Journey"].'),
  }),
  async run({ graph }, { types }, signal) {
    const { data, errors = [] } = await graph.execute<IntrospectionQuery>({
      query: getIntrospectionQuery(),
      signal,
    });
    if (!data) throw new ResponseError(errors);
    const all = Object.values(buildClientSchema(data).getTypeMap()).filter(
      ({ name }) => !name.startsWith('_'),
    );
    const names = `The types are: ${all.map(({ name }) => name).join(', ')}.`;
    const printed = (types ?? [data.__schema.queryType.name]).map((typeName) => {
      const type = all.find(({ name }) => name.toLowerCase() === typeName.toLowerCase());
      if (!type) throw new CommandError(`There is no type ${quote(typeName)}. ${names}`);
      return printType(type);
    });
    return { text: printed.join('\n\n'), hint: types ? undefined : `${names} Pass any of them in types.` };
  },
});

export const runQuery = defineTool({
  name: 'query',
  description:
    'Runs a GraphQL query, for what the other tools do not answer: trends, groups, flaky scenarios, or a review under a policy. Call describe_schema first, and keep `first` small.',
  input: createInputSchema({
    query: nameSchema.describe('A GraphQL document with one query.'),
    variables: z.record(z.string(), z.unknown()).optional(),
  }),
  async run({ graph }, { query, variables }, signal) {
    const { data, errors } = await graph.execute({ query, variables, signal });
    // Errors come first, so that they are read even when the output is truncated.
    return { data: { errors, data }, isError: errors !== undefined };
  },
});
