import { readFile } from 'node:fs/promises';

// Resolved through the package root, so that it is the same directory from src/http and from dist/http.
const BUNDLE_DIRECTORY = new URL('../../dist/web/', import.meta.url);

/** Reads a file that `npm run build:web` bundled from src/web. */
export const readBundle = (name: string) => readFile(new URL(name, BUNDLE_DIRECTORY), 'utf8');
