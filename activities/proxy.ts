import { EnvHttpProxyAgent } from 'undici';
import type { Variables } from '../config/environment';

/** Connections that honour the usual proxy variables, in either letter case and with or without `http://`. */
export function proxiedAgent(variables: Variables, options: EnvHttpProxyAgent.Options = {}): EnvHttpProxyAgent {
  const variable = (name: string): string => variables[name] ?? variables[name.toUpperCase()] ?? '';
  const proxy = (name: string): string => variable(name).replace(/^(?!\w+:\/\/)(?=.)/, 'http://');
  return new EnvHttpProxyAgent({
    httpProxy: proxy('http_proxy'),
    httpsProxy: proxy('https_proxy'),
    noProxy: variable('no_proxy'),
    // Most proxies tunnel only to port 443.
    proxyTunnel: false,
    ...options,
  });
}
