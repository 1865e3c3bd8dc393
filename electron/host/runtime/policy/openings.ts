import { statSync } from 'node:fs'
import { homedir } from 'node:os'
import { isDeepStrictEqual } from 'node:util'
import type { OpeningRequest } from '#shared/contract/permissions.ts'
import { openingRisks } from '#shared/permission-wording.ts'
import { type Opening, TRUST_SERVICE } from '#shared/permissions.ts'
import { contains, followLinks, fromSetting } from '../../base/paths.ts'
import { MAY_LEAVE } from './commands.ts'
import { isInGitFolder, whyClosed } from './files.ts'
import { byDomainLists } from './network.ts'
import {
  allow,
  allowByGrant,
  deny,
  findGrant,
  isGrantable,
  nameSetting,
  type Rules,
  type Ruling,
} from './rules.ts'

export function toOpening({ kind, target }: OpeningRequest): Opening {
  if (kind === 'port') return { kind, port: Number(target.replace(/^localhost:/, '')) }
  return { kind, path: followLinks(fromSetting(target.replace(/^unix:\/\//, ''), homedir())) }
}

/** Why it cannot be granted, if it cannot. */
export function whyNotOpened(opening: Opening, rules: Rules): string | undefined {
  if (!rules.settings.get(MAY_LEAVE))
    return `The sandbox gets no openings, because of ${nameSetting(rules, MAY_LEAVE)}.`
  if (!isGrantable(rules.settings, opening))
    return "Your administrator's policy settles what the sandbox reaches."
  if (opening.kind === 'port') {
    const { port } = opening
    if (!Number.isInteger(port) || port < 1024 || port > 65535)
      return 'A port is a number from 1024 to 65535.'
    const listed = byDomainLists({ host: 'localhost', port }, rules)
    return listed?.decision === 'deny' ? listed.reason : undefined
  }
  const { kind, path } = opening
  if (kind === 'socket' && path === TRUST_SERVICE) return undefined
  if (contains(rules.folders.data, path)) return "That path is in Coppice's own data."
  const closed = whyClosed({ kind: 'read', path, named: path }, rules)
  if (closed) return closed
  const stats = statSync(path, { throwIfNoEntry: false })
  if (kind === 'folder' || kind === 'writable') {
    if (contains(path, homedir())) return `${path} holds all of your files. Name a folder in it.`
    if (kind === 'writable' && whyClosed({ kind: 'write', path, named: path }, rules))
      return `${path} is listed under denyWrite.`
    if (kind === 'writable' && path === rules.folders.checkout)
      return 'Commands do not write in your checkout. A session has its own copy of its files.'
    if (kind === 'writable' && isInGitFolder(path))
      return 'Commands do not write in a git directory of yours.'
    return (kind === 'folder' ? stats?.isDirectory() : stats) ? undefined : `There is no folder at ${path}.`
  }
  if (stats?.isDirectory()) return `${path} is a folder. Name one ${kind} in it.`
  return (kind === 'file' ? stats?.isFile() : stats?.isSocket())
    ? undefined
    : `There is no ${kind} at ${path}.`
}

export function decideOpening(opening: Opening, explanation: string | undefined, rules: Rules): Ruling {
  if (rules.sandbox === 'off') return allow('There is no sandbox to open.')
  const refusal = whyNotOpened(opening, rules)
  if (refusal) return deny(refusal)
  const grant = findGrant(rules, opening.kind, (permit) => isDeepStrictEqual(permit, opening))
  if (grant) return allowByGrant(grant)
  return {
    decision: 'ask',
    reason: openingRisks[opening.kind],
    request: { kind: 'opening', opening, explanation },
    offers: [[opening]],
    guard: 'boundary',
  }
}
