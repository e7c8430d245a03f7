import { dirname, join, relative } from 'node:path';
import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

const EVERYWHERE = [
  'config',
  'content-filter',
  'decode-text',
  'errors',
  'format',
  'instant',
  'limits',
  'memory',
  'metric-names',
  'telemetry',
  'text-order',
  'event-loop',
  'unquote',
  'type-prefix',
];
const VENDOR = [...EVERYWHERE, 'transport', 'vendors/decode', 'vendors/timestamp', 'vendors/unreadable'];

/** What each folder of src may import besides itself. Every arrow points down, so there are no cycles. */
const LAYERS = {
  cli: [
    ...EVERYWHERE,
    'analytics/agreement',
    'analytics/review/finding',
    'analytics/review/policy',
    'app',
    'diagnosis',
    'diagram',
    'policy',
    'schema',
    'simulator',
  ],
  diagnosis: [...EVERYWHERE, 'domain', 'loaders', 'vendors', 'transport', 'analytics'],
  monitor: [...EVERYWHERE, 'analytics'],
  http: [...EVERYWHERE, 'execution', 'schema', 'domain', 'loaders', 'sources', 'vendors', 'cache'],
  execution: [...EVERYWHERE, 'schema', 'domain', 'subscriptions', 'loaders', 'vendors', 'cache'],
  schema: [...EVERYWHERE, 'domain', 'loaders', 'runs', 'vendors', 'analytics', 'diagram'],
  domain: [...EVERYWHERE, 'loaders', 'runs', 'results', 'subscriptions', 'vendors', 'analytics', 'diagram'],
  policy: [...EVERYWHERE, 'analytics'],
  loaders: [...EVERYWHERE, 'runs', 'results', 'sources', 'vendors', 'transport'],
  runs: [...EVERYWHERE, 'results', 'vendors', 'transport', 'analytics'],
  subscriptions: [...EVERYWHERE, 'loaders', 'vendors'],
  results: [...EVERYWHERE, 'vendors', 'transport', 'cache'],
  sources: [...EVERYWHERE, 'vendors', 'transport', 'cache'],
  'vendors/confident': [...VENDOR, 'analytics'],
  'vendors/patronus': VENDOR,
  vendors: [...EVERYWHERE, 'transport'],
  transport: [...EVERYWHERE, 'cache'],
  diagram: ['errors', 'format', 'limits', 'text-order', 'analytics'],
  analytics: ['format', 'instant', 'metric-names', 'text-order'],
  cache: ['errors', 'memory'],
  memory: ['errors', 'limits'],
  telemetry: [],
  simulator: [],
  web: ['format', 'type-prefix'],
};

const SRC = join(import.meta.dirname, 'src');
const isWithin = (path, part) => path.startsWith(`${part}/`) || path === `${part}.ts`;

/** Resolves each relative import, so that the table holds at any depth and for `import()` too. */
const layers = {
  create(context) {
    const file = relative(SRC, context.filename);
    const layer = Object.keys(LAYERS).find((folder) => isWithin(file, folder));
    function check({ source }) {
      if (!source?.value?.startsWith('.')) return;
      const target = join(dirname(file), source.value);
      if ([layer, ...LAYERS[layer]].some((part) => isWithin(target, part))) return;
      context.report({
        node: source,
        message: `${layer} may not import ${target}. See docs/architecture.md.`,
      });
    }
    if (layer)
      return { 'ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration': check };
    return {
      Program: (node) => context.report({ node, message: 'Add this folder to LAYERS in eslint.config.js.' }),
    };
  },
};

const importRules = {
  files: ['src/*/**/*.{ts,tsx}'],
  plugins: { evalgraph: { rules: { layers } } },
  rules: { 'evalgraph/layers': 'error' },
};

export default defineConfig(
  globalIgnores(['dist', '**/generated']),
  js.configs.recommended,
  importRules,
  { languageOptions: { globals: globals.node } },
  { files: ['**/*.ts'], extends: [typescript.configs.recommended] },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      'no-restricted-globals': ['error', { name: 'Temporal', message: 'Some builds of Node 26 lack it.' }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreUsingDeclarations: true }],
      // Yoga types its hooks' callbacks as methods, though they are made to be destructured.
      '@typescript-eslint/unbound-method': 'off',
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/web/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            'CatchClause[param=null], CallExpression[callee.property.name="catch"] > :function[params.length=0]',
          message: 'This hides programming errors. Handle only the expected ones; see src/errors.ts.',
        },
      ],
    },
  },
);
