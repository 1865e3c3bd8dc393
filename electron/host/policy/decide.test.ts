import { expect, test } from 'vitest'
import { decideEffect, decideNetwork } from './decide.ts'

const paths = {
  dataFolder: '/data',
  worktree: '/data/trees/a',
  scratch: '/data/a/tmp',
  output: '/data/a/output',
}

test.for([
  ['write', '/data/trees/a/..hidden/file', 'allow'],
  ['write', '/data/trees/a/.github/x.yml', 'allow'],
  ['write', '/data/trees/a/sub/.GIT/config', 'deny'],
  ['read', '/data/trees/ab/file', 'deny'],
  ['write', '/data/a/tmp/file', 'allow'],
  ['read', '/data/a/output/1.log', 'allow'],
  ['write', '/data/a/output/1.log', 'deny'],
  ['read', '/proc/1/environ', 'deny'],
  ['read', '/database/file', 'ask'],
])('%s %s: %s', ([kind, path, decision]) => {
  expect(decideEffect({ kind, path }, paths).decision).toBe(decision)
})

const network = {
  allowed: ['*.example.com', 'ports.test:8443'],
  denied: ['bad.example.com'],
  grantedToSession: ['granted.test:443'],
}

test.for([
  ['on', 'cdn.example.com', 443, 'allow'],
  ['on', 'notexample.com', 443, 'ask'],
  ['on', 'BAD.example.com.', 443, 'deny'],
  ['on', 'ports.test', 8443, 'allow'],
  ['on', 'ports.test', 443, 'ask'],
  ['on', 'granted.test', 443, 'allow'],
  ['on', 'granted.test', 22, 'ask'],
  ['allowNetwork', 'other.test', 443, 'allow'],
  ['allowNetwork', 'bad.example.com', 443, 'deny'],
  ['allowNetwork', 'localhost', 80, 'ask'],
  ['allowNetwork', '127.1', 80, 'ask'],
  ['allowNetwork', '0x7f.0x1', 80, 'ask'],
  ['allowNetwork', '::1', 80, 'ask'],
])('with the sandbox %s, %s:%i: %s', ([mode, host, port, decision]) => {
  expect(decideNetwork({ host, port }, { ...network, mode }).decision).toBe(decision)
})
