import type { DocumentNode } from 'graphql';
import { prefixDocument } from '../../type-prefix.ts';

const PREFIX = document.documentElement.dataset.typePrefix ?? '';

/** Rewrites `query` for the gateway's `TYPE_PREFIX`. */
export const applyTypePrefix = (query: DocumentNode) => prefixDocument(query, PREFIX);
