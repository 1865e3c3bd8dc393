import { expect, test } from 'vitest'
import { isSecretField } from './form.ts'

test('a field is secret by its type, its name or its title', () => {
  const fields = [
    { name: 'word', type: 'password' },
    { name: 'apiKey' },
    { name: 'GITHUB_TOKEN' },
    { name: 'code', title: 'One-time code' },
    { name: 'region' },
    { name: 'author' },
    { name: 'keywords' },
  ]
  expect(fields.filter(isSecretField)).toEqual(fields.slice(0, 4))
})
