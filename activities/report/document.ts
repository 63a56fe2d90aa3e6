import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { built } from '../../config/package';
import type { Content } from './content';
import type { Parts } from './parts';

/** The page, piece by piece. Its policy lets only our script run, and the parts that it loads; nothing can be fetched. */
export async function* documentOf(content: Content, parts: Parts[]): AsyncGenerator<string> {
  const [script, style] = await Promise.all([
    readFile(built('report.js'), 'utf8'),
    readFile(built('report.css'), 'utf8'),
  ]);
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}' 'strict-dynamic'`,
    "style-src 'unsafe-inline'",
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>skillfit report</title>
<link rel="icon" href="data:,">
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript. <code>skillfit report --json</code> prints the same figures.</noscript>
<div id="report"></div>
<script type="application/json" id="content">${JSON.stringify(content).replaceAll('<', '\\u003c')}</script>
`;
  for (const kind of parts) yield* kind.elements();
  yield `<script>${script}</script>\n</body>\n</html>\n`;
}
