import { readFileSync } from 'node:fs';
import { connectionOptionsOf } from '../../workers/connection';

const optionsOf = (variables) => connectionOptionsOf('temporal.example:7233', variables);

test.each([
  [{}, false],
  [{ TEMPORAL_TLS: 'True' }, true],
  [{ TEMPORAL_API_KEY: 'key' }, true],
  [{ TEMPORAL_API_KEY: 'key', TEMPORAL_TLS: 'false' }, false],
  [{ TEMPORAL_API_KEY: '', TEMPORAL_TLS: '' }, false],
  [{ TEMPORAL_TLS_SERVER_NAME: 'name' }, { serverNameOverride: 'name' }],
  [
    { TEMPORAL_TLS_CLIENT_CERT_PATH: __filename, TEMPORAL_TLS_CLIENT_KEY_DATA: 'key' },
    { clientCertPair: { crt: readFileSync(__filename), key: Buffer.from('key') } },
  ],
])('TLS follows %j', (variables, tls) => {
  expect(optionsOf(variables).tls).toEqual(tls);
});

test('the API key and extra headers are passed on', () => {
  expect(optionsOf({ TEMPORAL_API_KEY: 'key', TEMPORAL_GRPC_META_X_TEAM: 'lab' })).toMatchObject({
    apiKey: 'key',
    metadata: { 'x-team': 'lab' },
  });
});

test.each([
  [{ TEMPORAL_TLS: 'maybe' }, 'TEMPORAL_TLS must be true or false'],
  [{ TEMPORAL_TLS_CLIENT_CERT_DATA: 'cert' }, 'Set both'],
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: __dirname }, 'TEMPORAL_TLS_SERVER_CA_CERT_PATH must name a readable file'],
])('%j is refused by name', (variables, message) => {
  expect(() => optionsOf(variables)).toThrow(message);
});

test('an address written as a URL is refused with the right form', () => {
  expect(() => connectionOptionsOf('http://localhost:7233', {})).toThrow('host:port');
});
