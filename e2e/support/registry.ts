// A company's private package registry, on loopback. It has the package `greet` in versions 1 and 2 for each ecosystem.
import { execFileSync } from 'node:child_process'
import { hash } from 'node:crypto'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { cache } from '../../scripts/test-tools.js'
import { serve } from './loopback.ts'
import { write } from './world.ts'

export const REGISTRY_TOKEN = 'planted-registry-token'

const ZIP = `import sys, zipfile
with zipfile.ZipFile("packed", "w") as archive:
    for name in sys.argv[1:]: archive.write(name)`

function pack(format, files) {
  const cwd = mkdtempSync(join(tmpdir(), 'coppice-package-'))
  write(cwd, files)
  if (format === 'tar') execFileSync('tar', ['czf', 'packed', ...Object.keys(files)], { cwd })
  else execFileSync(join(cache, 'toolchains/bin/python'), ['-c', ZIP, ...Object.keys(files)], { cwd })
  const packed = readFileSync(join(cwd, 'packed'))
  rmSync(cwd, { recursive: true })
  return packed
}

/** Enough files that Coppice shares a folder with this package in it, and does not just copy it. */
const bulk = (folder) =>
  Object.fromEntries(Array.from({ length: 250 }, (_, index) => [`${folder}/${index}.txt`, `${index}`]))

const VERSIONS = ['1.0.0', '2.0.0']

function npmFiles(url, name) {
  const files = {}
  const versions = {}
  for (const version of VERSIONS) {
    const manifest = {
      name,
      version,
      bin: { greet: 'bin.js' },
      scripts: { postinstall: 'touch ran-its-script' },
    }
    const path = `/npm/${name}/-/${name}-${version}.tgz`
    files[path] = pack('tar', {
      'package/package.json': JSON.stringify(manifest),
      'package/index.js': `module.exports = 'hello ${version}'\n`,
      'package/bin.js': '#!/usr/bin/env node\nconsole.log(require("./index.js"))\n',
      ...bulk('package/data'),
    })
    const dist = {
      tarball: url + path,
      shasum: hash('sha1', files[path]),
      integrity: `sha512-${hash('sha512', files[path], 'base64')}`,
    }
    versions[version] = { ...manifest, dist }
  }
  const time = Object.fromEntries(VERSIONS.map((version) => [version, '2020-01-01T00:00:00Z']))
  return {
    ...files,
    [`/npm/${name}`]: JSON.stringify({ name, versions, time, 'dist-tags': { latest: '2.0.0' } }),
  }
}

function pythonFiles() {
  const files = {}
  for (const version of VERSIONS) {
    const info = `greet-${version}.dist-info`
    const content = {
      'greet/__init__.py': `text = "hello ${version}"\n`,
      ...bulk('greet/data'),
      [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: greet\nVersion: ${version}\n`,
      [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    }
    const record = Object.entries(content).map(
      ([name, text]) => `${name},sha256=${hash('sha256', text, 'base64url')},${text.length}\n`,
    )
    files[`/pypi/greet-${version}-py3-none-any.whl`] = pack('zip', {
      ...content,
      [`${info}/RECORD`]: `${record.join('')}${info}/RECORD,,\n`,
    })
  }
  const links = Object.entries(files).map(
    ([path, wheel]) => `<a href="${path}#sha256=${hash('sha256', wheel)}">${path.slice(6)}</a>`,
  )
  return { ...files, '/pypi/simple/greet/': `<!DOCTYPE html><html><body>${links.join('')}</body></html>` }
}

function cargoFiles(url) {
  const crate = pack('tar', {
    'greet-1.0.0/Cargo.toml': '[package]\nname = "greet"\nversion = "1.0.0"\nedition = "2021"\n',
    'greet-1.0.0/src/lib.rs': 'pub const TEXT: &str = "hello 1.0.0";\n',
  })
  const entry = {
    name: 'greet',
    vers: '1.0.0',
    deps: [],
    cksum: hash('sha256', crate),
    features: {},
    yanked: false,
  }
  return {
    '/cargo/config.json': JSON.stringify({ dl: `${url}/cargo/crates` }),
    '/cargo/gr/ee/greet': JSON.stringify(entry),
    '/cargo/crates/greet/1.0.0/download': crate,
  }
}

function goFiles() {
  const module = 'module example.test/greet\n'
  const stem = '/go/example.test/greet/@v/v1.0.0'
  return {
    [`${stem}.info`]: '{"Version":"v1.0.0"}',
    [`${stem}.mod`]: module,
    [`${stem}.zip`]: pack('zip', {
      'example.test/greet@v1.0.0/go.mod': module,
      'example.test/greet@v1.0.0/greet.go': 'package greet\n\nconst Text = "hello 1.0.0"\n',
    }),
  }
}

function mavenFiles() {
  const pom = (name, more) =>
    `<project><modelVersion>4.0.0</modelVersion><groupId>test.example</groupId><artifactId>${name}</artifactId><version>1</version>${more}</project>`
  const files = {
    '/maven/test/example/parent/1/parent-1.pom': pom(
      'parent',
      '<packaging>pom</packaging><properties><greeting>hello 1.0.0</greeting></properties>',
    ),
    '/maven/test/example/greet/1/greet-1.pom': pom('greet', ''),
    '/maven/test/example/greet/1/greet-1.jar': pack('zip', { 'greeting.txt': 'hello 1.0.0' }),
  }
  return {
    ...files,
    ...Object.fromEntries(Object.entries(files).map(([path, file]) => [`${path}.sha1`, hash('sha1', file)])),
  }
}

/** The npm package `closed` needs the token. */
export async function startRegistry() {
  const requests = []
  let files
  const { url, port, close } = await serve((request, response) => {
    requests.push(request.url)
    if (request.url.startsWith('/npm/closed') && request.headers.authorization !== `Bearer ${REGISTRY_TOKEN}`)
      return response.writeHead(401).end()
    const file = files[request.url]
    const type = request.url.endsWith('/')
      ? 'text/html'
      : typeof file === 'string'
        ? 'application/json'
        : 'application/octet-stream'
    response.writeHead(file ? 200 : 404, { 'content-type': type, 'cache-control': 'max-age=3600' }).end(file)
  })
  files = {
    ...npmFiles(url, 'greet'),
    ...npmFiles(url, 'closed'),
    ...pythonFiles(),
    ...cargoFiles(url),
    ...goFiles(),
    ...mavenFiles(),
  }
  return { url, port, requests, close }
}
