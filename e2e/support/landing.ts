import { edit } from './scripted-model.ts'

export const failure = async (world, ...args) => (await world.attempt(...args)).json.error
export const line = (number, text) => edit('a.txt', `line ${number}\n`, `${text}\n`)
export const history = (world, repository, ref = 'main') =>
  world.git(repository, 'log', '--topo-order', '--format=%s', ref).split('\n')
