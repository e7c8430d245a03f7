import type { DocumentNode } from 'graphql';
import { LRUCache } from 'lru-cache';
import { BYTES_PER_MB } from '../limits.ts';
import { measureDefinitions } from './document-size.ts';

// The approximate heap size of a parsed and compiled document.
const COMPILED_BYTES_PER_FIELD = 4_000;
const PARSED_BYTES_PER_CHARACTER = 50;

const estimateDocumentBytes = (document: DocumentNode, text: string) =>
  measureDefinitions(document).reduce((sum, { fields }) => sum + fields, 1) * COMPILED_BYTES_PER_FIELD +
  text.length * PARSED_BYTES_PER_CHARACTER;

/**
 * Caches parsed documents by their text. It replaces Yoga's cache, which bypasses a plugin's parser on a hit
 * and limits only the number of documents.
 */
export const createDocumentCache = (parse: (text: string) => DocumentNode) =>
  new LRUCache<string, DocumentNode>({
    maxSize: 32 * BYTES_PER_MB,
    sizeCalculation: estimateDocumentBytes,
    memoMethod: parse,
  });
