import type { DocumentNode } from 'graphql';
import { validationAbortedError } from 'graphql/validation/validationAbortedError';
import type { Plugin } from 'graphql-yoga';
import { GatewayError } from '../errors.ts';

const createValidationLimitError = () =>
  new GatewayError(
    'LIMIT_EXCEEDED',
    'The document repeats so many fields or fragments that it passes the validation work limit, which cannot be raised. Select each field once, with all of its subfields.',
  );

/** With `cachesResults`, a document is validated only once while it stays in the document cache. */
export function useValidation({ cachesResults }: { cachesResults: boolean }): Plugin {
  const validDocuments = new WeakSet<DocumentNode>();
  return {
    onValidate({ params, setResult }) {
      const document = params.documentAST as DocumentNode;
      if (validDocuments.has(document)) {
        setResult([]);
        return undefined;
      }
      return ({ result, setResult: replaceResult }) => {
        if (cachesResults && result.length === 0) validDocuments.add(document);
        // graphql-js aborts on such a document, with an error that does not name the cause.
        if (result.includes(validationAbortedError)) replaceResult([createValidationLimitError()]);
      };
    },
  };
}
