import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { getCACertificates, setDefaultCACertificates } from 'node:tls'
import { replaceFile } from '../settings/replace-file.ts'

let trusted: string[] | undefined
let written: string | undefined

/** Node trusts only the list that it was built with, and a company's proxy signs with one from the system's store. */
export function trustSystemCertificates(): string[] {
  if (trusted) return trusted
  trusted = [...new Set([...getCACertificates('default'), ...getCACertificates('system'), ...extra()])]
  setDefaultCACertificates(trusted)
  return trusted
}

/** Node reads this variable only as it starts, which is before the user's shell profile has been read. */
function extra(): string[] {
  const file = process.env.NODE_EXTRA_CA_CERTS
  return file && existsSync(file)
    ? (readFileSync(file, 'latin1').match(/-+BEGIN CERTIFICATE-+[^-]+-+END CERTIFICATE-+/g) ?? [])
    : []
}

/** For the programs that Coppice starts. */
export function trustedCertificatesFile(dataFolder: string): string {
  const file = join(dataFolder, 'certificates.pem')
  if (written !== file || !existsSync(file)) replaceFile(file, trustSystemCertificates().join('\n'))
  written = file
  return file
}
