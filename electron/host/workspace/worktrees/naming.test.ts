import { execFileSync } from 'node:child_process'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { branchFor, slugOf, titleFor } from './naming.ts'

test.for([
  ['Honour Retry-After. The client hammers the provider.', 'Honour Retry-After', 'honour-retry-after'],
  ['\r\n# Upgrade to v2.1\r\nDetails', 'Upgrade to v2.1', 'upgrade-to-v2-1'],
  ['ログイン画面を直す', 'ログイン画面を直す', 'ログイン画面を直す'],
  ['../..; $(x) --', '../..; $(x) --', 'x'],
  ['Parse 0b in #file:index.js', 'Parse 0b in index.js', 'parse-0b-in-index-js'],
  ['Fix #12 in #file:"a b.c":3-9', 'Fix #12 in a b.c:3-9', 'fix-12-b-c-3'],
  [
    'Please look into why the orders page is slow on mobile',
    'Look into why the orders page is slow on mobile',
    'orders-page-slow-mobile',
  ],
  ['hey, could you add a dark theme, please?', 'Add a dark theme', 'add-a-dark-theme'],
  [
    'I need you to retry failed webhooks, because the provider drops one in ten',
    'Retry failed webhooks',
    'retry-failed-webhooks',
  ],
  ['Please', 'Please', 'please'],
  ['Test #changes, not `#file:x`', 'Test changes, not `#file:x`', 'test-changes-not-file-x'],
  ['🙂', '🙂', 'task'],
])('%j', ([task, title, name]) => {
  expect([titleFor(task), slugOf(titleFor(task), 'task')]).toEqual([title, name])
})

test('a name steps around branches that differ only in case, or that nest under it', () => {
  expect(branchFor('coppice/{name}', { name: 'fix' }, ['coppice/FIX', 'coppice/fix-2/part'])).toBe(
    'coppice/fix-3',
  )
})

test('a name steps around a branch where its folder would be, and around a tag', () => {
  expect([
    branchFor('coppice/{name}', { name: 'fix' }, ['Coppice', 'coppice-fix']),
    branchFor('a/b/{name}', { name: 'fix' }, ['a', 'a-b']),
    branchFor('coppice/{name}', { name: 'fix' }, [], ['coppice', 'coppice/fix']),
  ]).toEqual(['coppice-fix-2', 'a-b-fix', 'coppice/fix-2'])
})

test('any task gives a branch that git accepts and a folder name that fits', async () => {
  const property = fc.property(fc.string({ unit: 'binary', maxLength: 200, size: 'max' }), (task) => {
    const name = slugOf(titleFor(task), 'task')
    execFileSync('git', ['check-ref-format', `refs/heads/coppice/${name}`])
    expect(Buffer.byteLength(name)).toBeLessThan(200)
  })
  await fc.assert(property, { seed: 7, numRuns: 100 })
})
