import { inspect } from 'node:util';
import { APIS, error, faultOf, rig } from './rig';

const AMBIENT = {
  OPENAI_API_KEY: 'ambient',
  OPENAI_ADMIN_KEY: 'ambient',
  OPENAI_ORG_ID: 'ambient',
  OPENAI_PROJECT_ID: 'ambient',
  OPENAI_CUSTOM_HEADERS: 'x-secret: ambient',
  ANTHROPIC_API_KEY: 'ambient',
  ANTHROPIC_AUTH_TOKEN: 'ambient',
  ANTHROPIC_CUSTOM_HEADERS: 'x-secret: ambient',
};

afterEach(() => jest.restoreAllMocks());

describe.each(APIS)('through the %s API', (api) => {
  test("none of the SDKs' variables has any effect", async () => {
    const { server: decoy } = await rig(() => 'Decoy');
    const variables = { ...AMBIENT, OPENAI_BASE_URL: decoy.url, ANTHROPIC_BASE_URL: decoy.origin };
    jest.replaceProperty(process, 'env', { ...process.env, ...variables });
    const { complete, server } = await rig(() => 'Hi', { api }, { variables });
    await complete();
    expect(JSON.stringify(server.requests[0].headers)).not.toMatch(/ambient|authorization|api-key/);
  });

  test.each([200, 400, 401, 403, 500])('the named key is sent, and not shown when a %d echoes it', async (status) => {
    const variables = { KEY: ' canary-key\r\n' };
    const { complete, server } = await rig(
      ({ headers }) => error(status, `Bad ${headers.authorization}`),
      { api, apiKeyEnv: 'KEY' },
      { variables },
    );
    expect(inspect(await faultOf(complete()), { depth: 9 })).not.toContain('canary');
    expect(server.requests[0].headers.authorization).toBe('Bearer canary-key');
  });

  test('a missing key is named, and nothing is sent', async () => {
    const { complete, probe, server } = await rig(() => 'Hi', { api, apiKeyEnv: 'KEY' });
    await expect(probe()).rejects.toThrow('KEY is not set');
    expect(await faultOf(complete())).toMatchObject({
      kind: 'held',
      message: expect.stringContaining('KEY is not set'),
    });
    expect([...server.requests, ...server.checks]).toEqual([]);
  });
});

describe('proxy variables', () => {
  /** The scripted server takes absolute URLs, so it can stand in for a proxy. */
  async function answerVia(hostname: string, more = {}) {
    const { server: proxy } = await rig(() => 'Proxied');
    const { server } = await rig(() => 'Direct');
    const variables = { HTTP_PROXY: `127.0.0.1:${proxy.port}`, ...more };
    const { complete } = await rig(() => 'Unused', { baseUrl: `http://${hostname}:${server.port}/v1` }, { variables });
    return (await complete()).message.text;
  }
  // The test's own server again, under a name that does not read as loopback.
  const elsewhere = '[::ffff:7f00:1]';

  test('are honoured', async () => expect(await answerVia(elsewhere)).toBe('Proxied'));
  test('do not apply to loopback', async () => expect(await answerVia('127.0.0.1')).toBe('Direct'));
  test('yield to NO_PROXY', async () => expect(await answerVia(elsewhere, { NO_PROXY: '*' })).toBe('Direct'));
});
