import { expect, test } from 'vitest'
import { maskSecrets } from './mask.ts'

const filler = 'a1B2'.repeat(10)
const jwt = (claims: object) =>
  [{ alg: 'RS256' }, claims, filler]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.')

test("an agent's login tokens are masked by their shape", () => {
  const prefixes = ['sk-ant-oat01-', 'sk-ant-ort01-', 'gho_', 'ya29.', '1//0', `rt_${filler}.`, 'rt.1.']
  for (const token of [
    ...prefixes.map((prefix) => prefix + filler),
    jwt({ 'https://api.openai.com/auth': {} }),
  ])
    expect(maskSecrets(`{"token":"${token}"}`)).toBe('{"token":"[secret]"}')
})

test('code and test data that look a little like them are left alone', () => {
  const text = `${jwt({ sub: 'test' })} rt_${filler}() rt.block_on(main) gho_short 1//0`
  expect(maskSecrets(text)).toBe(text)
})
