import type { DocumentNode, ExecutionArgs, GraphQLSchema } from 'graphql';
import type { Plugin } from 'graphql-yoga';
import type { Limits } from '../limits.ts';
import type { ContextFactory } from '../domain/context.ts';
import { prepareOperation, type Operation } from './operation.ts';
import type { ServerContext } from './request-state.ts';
import { createResumer } from './resume.ts';
import { runWithinLimits, type Run } from './run-within-limits.ts';
import { createSubscribe, type SubscribeOptions } from './subscribe.ts';

/** Runs queries and subscriptions, in place of Yoga's executor. */
export function useExecution(
  createContext: ContextFactory,
  limits: Limits,
  options: SubscribeOptions,
): Plugin<ServerContext> {
  const subscribe = createSubscribe(options);
  const runResumable = createResumer();
  // A compiled operation lives as long as its document stays in the document cache.
  const prepared = new WeakMap<DocumentNode, { schema: GraphQLSchema; byName: Map<string, Operation> }>();

  function getOperation({ schema, document, operationName }: ExecutionArgs): Operation {
    let entry = prepared.get(document);
    // A plugin may replace the schema at any time.
    if (entry?.schema !== schema) prepared.set(document, (entry = { schema, byName: new Map() }));
    return entry.byName.getOrInsertComputed(operationName ?? '', () =>
      prepareOperation(schema, document, operationName, limits),
    );
  }

  function run(args: ExecutionArgs, isSubscription: boolean) {
    const pluginContext = args.contextValue as ServerContext;
    const state = pluginContext.requestState;
    const operation = getOperation(args);
    state.operationName = operation.name;
    const errors = operation.check(args.variableValues);
    if (errors) return { errors };

    // Plugins that wrap resolvers expect to find there what they added to the context.
    const createPluginAwareContext: ContextFactory = (...parts) =>
      Object.assign(createContext(...parts), pluginContext);
    if (isSubscription) return subscribe({ operation, args, state, createContext: createPluginAwareContext });
    const query: Run = {
      signal: state.controller.signal,
      createContext: (controller, memory) => createPluginAwareContext(state, controller, memory),
      execute: (context) => operation.run(context, args.variableValues),
    };
    return runResumable(state, () => runWithinLimits(query, options.memoryBudget));
  }

  return {
    onExecute: ({ setExecuteFn }) => setExecuteFn((args: ExecutionArgs) => run(args, false)),
    onSubscribe: ({ setSubscribeFn }) => setSubscribeFn((args: ExecutionArgs) => run(args, true)),
  };
}
