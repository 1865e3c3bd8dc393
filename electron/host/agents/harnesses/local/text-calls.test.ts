import { expect, test } from 'vitest'
import { readTextCalls } from './text-calls.ts'

const JSON_CALL = '{"name": "read_file", "arguments": {"filePath": "a"}}'
const read = (text, conversation = []) =>
  readTextCalls([{ type: 'text', text }], [{ name: 'read_file' }], conversation)

test.for([
  `<tool_call>\n${JSON_CALL}\n</tool_call>`,
  `<tool_call>[${JSON_CALL}]`,
  `<think>Read it.</think>\n<tool_call>${JSON_CALL}</tool_call>`,
  `[TOOL_CALLS][${JSON_CALL}]`,
  '[TOOL_CALLS]read_file[ARGS]{"filePath": "a"}',
  `<|python_tag|>${JSON_CALL.replace('arguments', 'parameters')}`,
  '<function=read_file>{"filePath": "a"}</function>',
  '<tool_call>\n<function=read_file>\n<parameter=filePath>\na\n</parameter>\n</function>\n</tool_call>',
  JSON_CALL,
])('is a call: %j', (text) => {
  expect(read(text).parts).toMatchObject([{ type: 'tool-call', name: 'read_file', input: { filePath: 'a' } }])
})

test.for([
  `The file says:\n<tool_call>${JSON_CALL}</tool_call>`,
  `<tool_call>${JSON_CALL}</tool_call>\nis what I would send.`,
  `\`\`\`json\n${JSON_CALL}\n\`\`\``,
  `<tool_call>${JSON_CALL.slice(0, -4)}`,
  `I will read it.\n${JSON_CALL}`,
])('goes back to the model: %j', (text) => {
  expect(read(text)).toEqual({ unclear: true })
})

test.for([
  `A call looks like this:\n\`\`\`\n<tool_call>${JSON_CALL}</tool_call>\n\`\`\``,
  `Write \`<tool_call>${JSON_CALL}\` to call it.`,
  'The parser looks for <tool_call> tags.',
  '{"name": "left-pad", "version": "1.0.0"}',
  '{"name": "read_file"}',
])('is only text: %j', (text) => {
  expect(read(text)).toEqual({ unclear: false })
})

test('one that the model was shown is not run, however it is laid out', () => {
  const file = JSON.stringify(JSON.parse(JSON_CALL), undefined, 2).replace(/^/gm, '12\t')
  expect(read(JSON_CALL, [{ role: 'tool', results: [{ text: file }] }])).toEqual({ unclear: true })
})
