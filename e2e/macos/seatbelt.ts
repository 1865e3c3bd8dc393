// Reads a Seatbelt profile, and says what it allows. A filter or a form that it does not know is an error.

function parse(text) {
  const open = [[]]
  for (const [token] of text.matchAll(/;.*|[()]|#"[^"]*"|"(?:[^"\\]|\\.)*"|[^\s()]+/g)) {
    if (token === '(') open.push([])
    else if (token === ')') open.at(-2).push(open.pop())
    else if (token.startsWith('#"')) open.at(-1).push(token.slice(2, -1))
    else if (token.startsWith('"')) open.at(-1).push(token.slice(1, -1).replace(/\\(.)/g, '$1'))
    else if (!token.startsWith(';')) open.at(-1).push(token)
  }
  if (open.length !== 1) throw new Error('The profile has unbalanced brackets.')
  return open[0]
}

// As on a Mac's usual disk.
const same = (a, b) => a?.toLowerCase() === b.toLowerCase()
const isUnder = (path, folder) => same(path, folder) || same(path?.slice(0, folder.length + 1), `${folder}/`)

const equals = (field) => (value) => (access) => access[field] === value
const startsWith = (field) => (value) => (access) => access[field]?.startsWith(value)
const matching = (pattern) => (access) => new RegExp(pattern).test(access.path ?? '')

const endpoint = (kind, detail) => {
  if (kind === 'unix-socket') return compile(detail)
  if (kind !== 'ip' || !/^(localhost|\*):(\d+|\*)$/.test(detail))
    throw new Error(`Seatbelt knows no endpoint ${kind} ${detail}.`)
  const [host, port] = detail.split(':')
  return (access) =>
    access.host && ['*', access.host].includes(host) && ['*', `${access.port}`].includes(port)
}

const FILTERS = {
  literal: (path) => (access) => same(access.path, path),
  subpath(path) {
    if (/.\/$/.test(path) || !path.startsWith('/')) throw new Error(`Seatbelt refuses the subpath ${path}.`)
    return (access) => path === '/' || isUnder(access.path, path)
  },
  regex: matching,
  'path-regex': matching,
  'vnode-type': equals('type'),
  extension: equals('extension'),
  target: equals('target'),
  'global-name': equals('name'),
  'global-name-prefix': startsWith('name'),
  'sysctl-name': equals('name'),
  'sysctl-name-prefix': startsWith('name'),
  'iokit-registry-entry-class': equals('name'),
  'iokit-user-client-class': equals('name'),
  'socket-domain': equals('domain'),
  'socket-protocol': equals('protocol'),
  local: endpoint,
  remote: endpoint,
  'require-all'(...filters) {
    const all = filters.map(compile)
    return (access) => all.every((one) => one(access))
  },
}

function compile([name, ...args]) {
  if (!FILTERS[name]) throw new Error(`Unknown filter ${name}.`)
  return FILTERS[name](...args)
}

/** The operation itself, then ever wider wildcards. */
const namesOf = (operation) => [
  operation,
  ...operation.split('-').map((_, cut, words) => `${words.slice(0, words.length - cut).join('-')}*`),
  // A profile has to deny these by name.
  ...(operation.startsWith('process-info') ? [] : ['default']),
]

/**
 * Returns a function that gives the error which an access meets, if any. The last rule that matches decides, but one
 * for the operation itself beats any wildcard, wherever it stands.
 */
export function readProfile(text) {
  const rules = new Map()
  for (const [action, ...rest] of parse(text)) {
    if (action === 'version') continue
    if (action !== 'allow' && action !== 'deny') throw new Error(`Unknown form ${action}.`)
    const filters = rest.filter((part) => Array.isArray(part) && part[0] !== 'with').map(compile)
    const applies = (access) => filters.length === 0 || filters.some((one) => one(access))
    const errno = rest.find((part) => part[0] === 'with' && part[1] === 'errno')?.[2] ?? 'EPERM'
    for (const operation of rest.filter((part) => !Array.isArray(part)))
      rules.set(operation, [
        { refusal: action === 'deny' ? errno : undefined, applies },
        ...(rules.get(operation) ?? []),
      ])
  }
  return (operation, access = {}) => {
    for (const name of namesOf(operation)) {
      const rule = rules.get(name)?.find(({ applies }) => applies(access))
      if (rule) return rule.refusal
    }
    return undefined
  }
}
