import { execFileSync } from 'node:child_process'
import { mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/** An authority of the test's own, and a server's identity that it has signed for `hosts`. */
export function certificates(folder, hosts) {
  mkdirSync(folder)
  const make = (name, ...more) => {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${name}.key`]
    const args = [
      'req',
      '-x509',
      ...key,
      '-subj',
      `/CN=${name}`,
      '-days',
      '2',
      '-out',
      `${name}.pem`,
      ...more,
    ]
    execFileSync('openssl', args, { cwd: folder, stdio: 'pipe' })
  }
  make('authority')
  const extensions = ['basicConstraints=CA:FALSE', `subjectAltName=${hosts.map((host) => `DNS:${host}`)}`]
  make(
    'server',
    '-CA',
    'authority.pem',
    '-CAkey',
    'authority.key',
    ...extensions.flatMap((one) => ['-addext', one]),
  )
  const [key, cert] = ['server.key', 'server.pem'].map((name) => readFileSync(join(folder, name)))
  return { key, cert, authority: join(folder, 'authority.pem') }
}
