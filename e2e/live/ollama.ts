// A real Ollama, which also turns the hub's files into the GGUF that llama.cpp reads.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { mkdir, realpath, rename, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { cache, installFromConda } from '../../scripts/test-tools.js'
import { freePort } from '../support/loopback.ts'
import { until } from '../support/world.ts'

export function programFrom(condaPackage, name) {
  const prefix = join(cache, name.split('-')[0])
  const program = join(prefix, 'bin', name)
  if (existsSync(program) || installFromConda(`${condaPackage}=*=cpu*`, prefix)) return program
  throw new Error('Put micromamba on PATH.')
}

async function download(repository) {
  const folder = join(cache, 'models', repository)
  await mkdir(folder, { recursive: true })
  for (const name of ['config.json', 'tokenizer.json', 'tokenizer_config.json', 'model.safetensors']) {
    const file = join(folder, name)
    if (existsSync(file)) continue
    const response = await fetch(`https://huggingface.co/${repository}/resolve/main/${name}`)
    if (!response.ok) throw new Error(`${repository} is not available (${response.status}).`)
    await writeFile(`${file}.part`, response.body)
    await rename(`${file}.part`, file)
  }
  // Ollama refuses a folder that it reaches through a link.
  return realpath(folder)
}

export async function startOllama() {
  const program = programFrom('ollama', 'ollama')
  const url = `http://127.0.0.1:${await freePort()}`
  const env = { PATH: '/usr/bin:/bin', HOME: join(cache, 'models'), OLLAMA_HOST: url, OLLAMA_NO_CLOUD: '1' }
  const server = spawn(program, ['serve'], { env, stdio: 'ignore', detached: true })
  const exited = once(server, 'exit')
  await until('Ollama', () =>
    fetch(url).then(
      ({ ok }) => ok,
      () => false,
    ),
  )
  const ollama = (...args) => execFileSync(program, args, { env, encoding: 'utf8', stdio: 'pipe' })
  const create = async (name, lines, ...options) => {
    const file = join(cache, 'models', 'Modelfile')
    await writeFile(file, lines.join('\n'))
    ollama('create', name, '-f', file, ...options)
  }
  return {
    url,
    stop: () => process.kill(-server.pid, 'SIGKILL') && exited,
    /** Resolves to its name there, and its file. */
    async add(repository) {
      const name = repository.split('/')[1].toLowerCase()
      if (!ollama('list').includes(`${name}:weights`))
        await create(`${name}:weights`, [`FROM ${await download(repository)}`], '--quantize', 'q8_0')
      const template = readFileSync(join(import.meta.dirname, 'tools.gotmpl'), 'utf8')
      const parameters = ['seed 1', 'temperature 0.2', 'num_predict 400', 'stop <|im_end|>'].map(
        (one) => `PARAMETER ${one}`,
      )
      await create(name, [`FROM ${name}:weights`, `TEMPLATE """${template}"""`, ...parameters])
      return { name, file: /^FROM (\/.*)/m.exec(ollama('show', '--modelfile', name))[1] }
    },
  }
}
