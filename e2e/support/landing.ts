import { edit } from './scripted-model.ts'

export const failure = async (world, ...args) => (await world.attempt(...args)).json.error
export const line = (number, text) => edit('a.txt', `line ${number}\n`, `${text}\n`)
export const history = (world, repository, ref = 'main') =>
  world.git(repository, 'log', '--topo-order', '--format=%s', ref).split('\n')

export function withSubmodule(world) {
  const allowed = ['-c', 'protocol.file.allow=always']
  const add = (parent, child, path) => {
    world.git(parent, ...allowed, 'submodule', 'add', '-q', child, path)
    world.commit(parent, {}, 'Add a submodule')
  }
  const library = world.repository({ 'lib.txt': 'library\n' }, 'library')
  add(library, world.repository({ 'deep.txt': 'deep\n' }, 'deep'), 'deep')
  const repository = world.repository()
  add(repository, '../library', 'vendor/my lib')
  world.git(repository, ...allowed, 'submodule', 'update', '-q', '--init', '--recursive')
  return { repository, library }
}
