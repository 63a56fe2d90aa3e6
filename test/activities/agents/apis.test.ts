import { anthropicApi } from '../../../activities/agents/outside/anthropic-api';
import { openaiApi } from '../../../activities/agents/outside/openai-api';

const conversation = [
  { role: 'user', content: 'Go.' },
  { role: 'system', content: [{ type: 'text', text: 'A reminder.' }] },
];

test.each([
  ['Anthropic', anthropicApi.read({ system: 'Rules.', messages: conversation })],
  ['OpenAI', openaiApi.read({ messages: [{ role: 'system', content: 'Rules.' }, ...conversation] })],
])("a system entry among an agent's %s messages stays in its place", (_api, request) => {
  expect(request).toMatchObject({
    system: 'Rules.',
    messages: [
      { role: 'user', text: 'Go.' },
      { role: 'system', text: 'A reminder.' },
    ],
  });
});

test("a PDF beside a tool's result reaches the model", () => {
  const content = [
    { type: 'tool_result', tool_use_id: 'a', content: 'Read.' },
    { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data: 'JVBERg==' } },
  ];
  expect(anthropicApi.read({ messages: [{ role: 'user', content }] }).messages).toEqual([
    { role: 'tool', callId: 'a', text: 'Read.', failed: false },
    { role: 'user', text: '', attachments: [{ mediaType: 'application/pdf', data: 'JVBERg==' }] },
  ]);
});

test('content that cannot be translated is refused, not dropped', () => {
  const messages = [{ role: 'user', content: [{ type: 'audio' }] }];
  expect(() => anthropicApi.read({ messages })).toThrow();
  expect(() => openaiApi.read({ messages })).toThrow();
});
