module.exports = {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  // The tests spend much of their time waiting for servers and containers.
  maxWorkers: 3,
  testTimeout: 120_000,
  transform: {
    '\\.tsx?$': [
      '@swc/jest',
      {
        jsc: {
          target: 'es2022',
          parser: { syntax: 'typescript' },
          transform: { react: { runtime: 'automatic', importSource: 'preact' } },
        },
      },
    ],
  },
  setupFiles: ['<rootDir>/test/support/seed.ts'],
};
