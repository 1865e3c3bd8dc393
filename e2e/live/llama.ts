import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { freePort } from '../support/loopback.ts'
import { until } from '../support/world.ts'
import { programFrom } from './ollama.ts'

export async function startLlama(model, ...options) {
  const port = await freePort()
  const url = `http://127.0.0.1:${port}`
  const fixed = [
    '--host',
    '127.0.0.1',
    '--port',
    String(port),
    '--jinja',
    '--parallel',
    '1',
    '--seed',
    '1',
    '--temp',
    '0.3',
    '--offline',
  ]
  const server = spawn(
    programFrom('llama.cpp', 'llama-server'),
    [
      '--model',
      model.file,
      '--chat-template-file',
      join(import.meta.dirname, 'tools.jinja'),
      ...fixed,
      ...options,
    ],
    {
      env: { PATH: '/usr/bin:/bin' },
      stdio: 'ignore',
    },
  )
  const exited = once(server, 'exit')
  await until('llama-server', () =>
    fetch(`${url}/health`).then(
      ({ ok }) => ok,
      () => false,
    ),
  )
  return { url, stop: () => server.kill('SIGKILL') && exited }
}
