import { join } from 'node:path'
import { freePort } from './loopback.ts'
import { root, runProgram, until, write } from './world.ts'

export const EVERYTHING = join(root, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js')
export const V2 = join(root, 'e2e/support/v2-server.mjs')
export const LOOPBACK_ONLY = ['--import', join(root, 'e2e/support/loopback-only.mjs')]

export const stdio = (program, more = {}) => ({
  command: 'node',
  ...more,
  args: [program, ...(more.args ?? [])],
})

export const serversFile = (servers, more) => ({ '.vscode/mcp.json': JSON.stringify({ servers, ...more }) })

/** Resolves to its address, without a path. */
export const overHttp = async (world, program, ...args) =>
  (await onPort(world, await freePort(), program, ...args)).url

export async function onPort(world, port, program, ...args) {
  const running = runProgram(process.execPath, [...LOOPBACK_ONLY, program, ...args], {
    env: { PORT: `${port}` },
  })
  world.onDispose(() => running.child.kill('SIGKILL'))
  await until('the MCP server', () => running.result.stderr.includes(`port ${port}`))
  return { url: `http://127.0.0.1:${port}`, kill: () => running.child.kill('SIGKILL') && running }
}

export async function trusted(world, repository) {
  const { client } = await world.api()
  const { id: repositoryId } = await client.repositories.add({ path: repository })
  await client.repositories.setTrust({ repositoryId, trusted: true })
  return { client, repositoryId }
}

/** A repository whose servers the user has trusted. */
export async function withServers(world, servers, files = {}) {
  const repository = world.repository({ 'README.md': '# Project\n', ...files })
  write(repository, serversFile(servers))
  const { client, repositoryId } = await trusted(world, repository)
  for (const name of Object.keys(servers)) await client.mcp.act({ repositoryId, name, action: 'trust' })
  const statusOf = async (name) =>
    (await (await client.mcp.watch({ repositoryId })).next()).value.find((one) => one.name === name)
  return { repository, client, repositoryId, statusOf }
}

export const leftOut = async (world, id) =>
  (await world.events(id, 'context.attached'))
    .flatMap(({ references }) => references)
    .filter(({ failed }) => failed)
