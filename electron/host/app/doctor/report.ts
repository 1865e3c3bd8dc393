// The doctor's findings as text for a bug report, which strangers will read.
import { homedir, machine, release, type } from 'node:os'
import { version } from '../../../discovery/installation.ts'
import { platform } from '../../base/platform/index.ts'
import { maskSecrets } from '../../base/secrets/mask.ts'
import { runProgram } from '../../workspace/dependencies/copy.ts'
import { withoutLogins } from '../../workspace/ecosystems/redact.ts'
import { type DoctorContext, examine } from './doctor.ts'

const NETWORK_VARIABLE = /^((https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i

async function versions(): Promise<string[]> {
  const printed = await Promise.all(
    [['bash', '--version'], ...platform.versionCommands].map(([program = '', ...args]) =>
      runProgram(program, args).then(
        (output) => output.split('\n', 1)[0],
        () => `${program} is missing`,
      ),
    ),
  )
  const { node, electron } = process.versions
  const set = Object.keys(process.env).filter((name) => NETWORK_VARIABLE.test(name))
  return [
    `Coppice ${version}, Node ${node}${electron ? `, Electron ${electron}` : ''}`,
    `${type()} ${release()} on ${machine()}${process.getuid?.() === 0 ? ', as root' : ''}`,
    ...printed.flatMap((line) => line || []),
    `Network variables that are set: ${set.join(', ') || 'none'}`,
  ]
}

export async function writeReport(context: DoctorContext) {
  const [findings, lines] = await Promise.all([examine(context), versions()])
  const rows = findings.map(({ name, ok, detail, problem }) =>
    [`${ok ? 'ok ' : 'FIX'} ${name}: ${detail}`, ...(problem?.detail?.split('\n').slice(-15) ?? [])].join(
      '\n      ',
    ),
  )
  const report = maskSecrets(withoutLogins([...lines, '', ...rows].join('\n')))
    .replaceAll(homedir(), '~')
    .replace(/(https?:\/\/[^\s?]+)\?\S+/g, '$1')
  return { findings, report }
}
