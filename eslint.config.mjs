import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const outside = ['test', 'bench', 'scripts'];
const folders = (names) => `^(\\.\\./)+(${names.join('|')})/`;

/** Imports run one way: client → workers → activities → config, and workflows → config. */
const layer = (folder, { never, typesOnly = [] }) => ({
  files: [`${folder}/**/*.{ts,tsx}`],
  rules: {
    '@typescript-eslint/no-restricted-imports': [
      'error',
      {
        patterns: [
          { regex: folders([...never, ...outside]), message: 'Imports run one way.' },
          ...typesOnly.map((regex) => ({ regex, allowTypeImports: true, message: 'Only types may come from there.' })),
        ],
      },
    ],
    'no-restricted-syntax': [
      'error',
      {
        selector: `ImportExpression[source.value=/${folders([...never, ...outside]).replaceAll('/', '\\u002F')}/]`,
        message: 'Imports run one way.',
      },
    ],
  },
});

export default defineConfig(
  { ignores: ['dist', '.skillfit', 'test/fixtures'] },
  js.configs.recommended,
  {
    files: ['**/*.{js,mjs,cjs}'],
    languageOptions: {
      globals: { process: 'readonly', console: 'readonly', module: 'writable', require: 'readonly', URL: 'readonly' },
    },
  },
  { files: ['test/**/*.ts'], extends: [ts.configs.recommended] },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: ['test/**'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreUsingDeclarations: true }],
    },
  },
  layer('config', { never: ['activities', 'workflows', 'workers', 'client'] }),
  layer('activities', { never: ['workflows', 'workers', 'client'] }),
  layer('workflows', { never: ['workers', 'client'], typesOnly: [folders(['activities']), '^node:'] }),
  layer('workers', { never: ['client'], typesOnly: [folders(['workflows'])] }),
  layer('client', { never: [], typesOnly: [folders(['workflows'])] }),
);
