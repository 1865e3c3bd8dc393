import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { mkdir, rename, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { cache, findProgram, installFromConda } from '../../scripts/test-tools.js'
import { freePort } from '../support/loopback.ts'
import { until } from '../support/world.ts'
import { convertToGguf } from './gguf.ts'

/** The file's path in the cache, or undefined if the hub does not serve it. */
async function download(repository, name) {
  const file = join(cache, 'models', repository, name)
  if (existsSync(file)) return file
  const response = await fetch(`https://huggingface.co/${repository}/resolve/main/${name}`)
  if (!response.ok) return void console.log(`${repository} is not available (${response.status}).`)
  await mkdir(dirname(file), { recursive: true })
  await writeFile(`${file}.part`, response.body)
  await rename(`${file}.part`, file)
  return file
}

export async function findModel() {
  const toolCalling =
    process.env.COPPICE_LIVE_MODEL ?? (await download('Qwen/Qwen3-0.6B-GGUF', 'Qwen3-0.6B-Q8_0.gguf'))
  if (toolCalling) return { name: basename(toolCalling), args: ['--model', toolCalling] }
  const name = 'HuggingFaceTB/SmolLM2-135M-Instruct'
  const files = await Promise.all(
    ['config.json', 'tokenizer.json', 'model.safetensors'].map((file) => download(name, file)),
  )
  if (!files.every(Boolean))
    throw new Error('No model could be downloaded. Point COPPICE_LIVE_MODEL at a GGUF file.')
  const model = join(dirname(files[0]), 'model.gguf')
  convertToGguf(dirname(model), model)
  return { name, args: ['--model', model, '--chat-template-file', join(import.meta.dirname, 'tools.jinja')] }
}

function serverProgram() {
  const program = findProgram('llama-server') ?? join(cache, 'llama/bin/llama-server')
  if (existsSync(program) || installFromConda('llama.cpp', join(cache, 'llama'))) return program
  throw new Error("Put llama.cpp's llama-server, or micromamba, on PATH.")
}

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
  const server = spawn(serverProgram(), [...model.args, ...fixed, ...options], {
    env: { PATH: '/usr/bin:/bin' },
    stdio: 'ignore',
  })
  const exited = once(server, 'exit')
  await until('llama-server', () =>
    fetch(`${url}/health`).then(
      ({ ok }) => ok,
      () => false,
    ),
  )
  return { url, stop: () => server.kill('SIGKILL') && exited }
}
