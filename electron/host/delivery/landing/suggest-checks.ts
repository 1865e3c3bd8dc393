import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { parse } from 'jsonc-parser'

const SCRIPTS = ['lint', 'typecheck', 'type-check', 'check', 'test', 'build']
const RUNNERS = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' }

/** A file, what it must hold, and the command that this suggests. */
const SIGNS: [file: string, holds: RegExp, command: string][] = [
  ['Cargo.toml', /^/, 'cargo test'],
  ['go.mod', /^/, 'go vet ./...'],
  ['go.mod', /^/, 'go test ./...'],
  ['pyproject.toml', /\bruff\b/, 'ruff check'],
  ['pyproject.toml', /\bmypy\b/, 'mypy .'],
  ['pyproject.toml', /\bpytest\b/, 'pytest'],
  ['pytest.ini', /^/, 'pytest'],
  ['pom.xml', /^/, 'mvn --batch-mode test'],
  ['gradlew', /^/, './gradlew check'],
  ['Gemfile', /\brspec\b/, 'bundle exec rspec'],
  ['Makefile', /^lint:/m, 'make lint'],
  ['Makefile', /^check:/m, 'make check'],
  ['Makefile', /^test:/m, 'make test'],
]

export async function suggestChecks(checkout: string): Promise<string[]> {
  const read = (name: string) => readFile(join(checkout, name), 'utf8').catch(() => undefined)
  const scripts = parse((await read('package.json')) ?? '')?.scripts ?? {}
  let runner = 'npm'
  for (const [file, name] of Object.entries(RUNNERS)) if ((await read(file)) !== undefined) runner = name
  const found = SCRIPTS.filter((name) => scripts[name] && !/no test specified/.test(scripts[name])).map(
    (name) => (name === 'test' && runner !== 'bun' ? `${runner} test` : `${runner} run ${name}`),
  )
  for (const [file, holds, command] of SIGNS) if ((await read(file))?.match(holds)) found.push(command)
  return [...new Set(found)]
}
