import { Lexer, parse, Source, TokenKind, type DocumentNode } from 'graphql';
import type { Plugin } from 'graphql-yoga';
import { createLimitError, type Limits } from '../limits.ts';
import { createDocumentCache } from './document-cache.ts';
import { measureDefinitions } from './document-size.ts';

/** The parser has a token limit too, but its error is indistinguishable from a syntax error. */
function assertTokenLimit(source: Source, limits: Limits) {
  const lexer = new Lexer(source);
  for (let tokenCount = 1; lexer.advance().kind !== TokenKind.EOF; tokenCount++) {
    if (tokenCount > limits.MAX_TOKENS) throw createLimitError(limits, 'MAX_TOKENS');
  }
}

function assertSizeLimits(document: DocumentNode, limits: Limits) {
  for (const { depth, aliases, fields } of measureDefinitions(document)) {
    if (depth > limits.MAX_DEPTH) throw createLimitError(limits, 'MAX_DEPTH');
    if (fields > limits.MAX_FIELDS) throw createLimitError(limits, 'MAX_FIELDS');
    if (aliases > limits.MAX_ALIASES) throw createLimitError(limits, 'MAX_ALIASES');
  }
}

function parseWithinLimits(limits: Limits, source: Source): DocumentNode {
  assertTokenLimit(source, limits);
  try {
    const document = parse(source);
    assertSizeLimits(document, limits);
    return document;
  } catch (error) {
    // Nesting within the token limit can still overflow the parser's stack.
    throw error instanceof RangeError ? createLimitError(limits, 'MAX_DEPTH') : error;
  }
}

const getSourceText = (source: string | Source) => (typeof source === 'string' ? source : source.body);

/** Rejects an oversized document during parsing, before validation or the JIT spend time on it. */
export function useDocumentLimits(limits: Limits): Plugin {
  const documents = createDocumentCache((text) => parseWithinLimits(limits, new Source(text)));
  const parseFn = (source: string | Source) => documents.memo(getSourceText(source));
  return {
    onParse({ params, setParseFn }) {
      setParseFn(parseFn);
      return ({ result }) => {
        // A user's plugin may have parsed the text itself.
        if (
          result &&
          !(result instanceof Error) &&
          result !== documents.peek(getSourceText(params.source as string | Source))
        )
          assertSizeLimits(result as DocumentNode, limits);
      };
    },
  };
}
