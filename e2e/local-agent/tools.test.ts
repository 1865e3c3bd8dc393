import { generateKeyPairSync } from 'node:crypto'
import { expect } from 'vitest'
import { tokensIn } from '../../electron/host/agents/models/tokens.ts'
import { test } from '../support/fixtures.ts'
import { NOTEBOOK } from '../support/notebook.ts'
import { PIXEL } from '../support/puppet.ts'
import { call, readFile, run, toolNames } from '../support/scripted-model.ts'
import { read } from '../support/world.ts'

const grep = (query, more) => call('grep_search', { query, ...more })
const terminalIn = ({ messages }) => /as terminal (\w+)/.exec(JSON.stringify(messages))[1]

test.for([
  [undefined, 2500],
  [8192, 1200],
])(
  'with a context of %s, the overhead is within %i tokens, and a rare tool leaves it as it is',
  async ([contextTokens, most], { world }) => {
    world.settings({ 'coppice.models': { 'mock/scripted': { contextTokens } } })
    const { id } = await world.session(world.repository(), [
      call('more_tools', { name: 'delete_file' }),
      call('more_tools', { name: 'delete_file', arguments: { filePath: 'README.md' } }),
    ])
    expect(world.model.results()).toEqual([expect.stringContaining('"filePath"'), 'Deleted README.md.'])
    expect((await world.json('audit', id)).map(({ tool }) => tool)).toContain('delete_file')
    const prefixes = world.model.requests.map(
      ({ messages, tools }) => messages[0].content + JSON.stringify(tools),
    )
    expect(new Set(prefixes).size).toBe(1)
    expect(prefixes[0]).not.toContain('"delete_file"')
    expect(toolNames(world.model.requests[0])).toContain('delete_file')
    expect(tokensIn(prefixes[0])).toBeLessThanOrEqual(most)
  },
)

test('a notebook is read and edited by cell, and the rest of its bytes stay', async ({ world }) => {
  const change = (editType, cell, newCode, language) =>
    call('edit_notebook_file', { filePath: 'a.ipynb', editType, cell, newCode, language })
  const { worktree } = await world.session(world.repository({ 'a.ipynb': NOTEBOOK, 'bad.ipynb': '{' }), [
    readFile('a.ipynb'),
    change('edit', 3, 'x = 2\nprint(x)'),
    change('insert', 3, 'The end', 'markdown'),
    change('delete', 1),
    change('edit', 9, ''),
    readFile('bad.ipynb'),
  ])
  const results = world.model.results()
  expect(results[0]).toBe(
    '[Cell 1, markdown]\n# Größen\n[Cell 2, code]\nimport math\nplot("sizes")\n[Output]\n<Figure>\n[image/png]\n[Cell 3, code]\nprint(1)\n[Output]\n1\n[Change it with edit_notebook_file.]',
  )
  expect(results.slice(4)).toEqual([
    'There is no cell 9. The notebook has 3 cells.',
    expect.stringContaining('not a valid notebook'),
  ])
  const edited = read(worktree, 'a.ipynb')
  expect(JSON.parse(edited).cells).toEqual([
    JSON.parse(NOTEBOOK).cells[1],
    {
      cell_type: 'code',
      execution_count: null,
      id: 'id1',
      metadata: {},
      outputs: [],
      source: ['x = 2\n', 'print(x)'],
    },
    { cell_type: 'markdown', id: expect.any(String), metadata: {}, source: ['The end'] },
  ])
  expect(edited).toBe(
    `${JSON.stringify(JSON.parse(edited), undefined, 1).replace('"scale": 1', '"scale": 1.0')}\n`,
  )
})

test('an image reaches the model, and a file in another encoding says so', async ({ world }) => {
  const files = {
    'logo.png': Buffer.from(PIXEL.data, 'base64'),
    'old.txt': Buffer.from('caf\xe9\n', 'latin1'),
  }
  await world.session(world.repository(files), [readFile('logo.png'), readFile('old.txt')])
  expect(world.model.raw()).toContain(`data:image/png;base64,${PIXEL.data}`)
  expect(world.model.results()[1]).toMatch(/^1\tcaf\uFFFD\n\[The file is not UTF-8/)
})

test('a search finds what was meant, or says why it could not look', async ({ world }) => {
  const files = {
    'tests/test_timed.py': 'one\nalpha\nthree\n',
    'b.txt': 'beta\nbeta\n',
    'many.txt': 'common line\n'.repeat(5000),
  }
  await world.session(world.repository(files), [
    grep('alpha|gamma'),
    grep('alpha', { includePattern: '/usr/include' }),
    grep('alpha', { includePattern: 'node_modules' }),
    call('file_search', { query: 'test_timed' }),
    grep('alpha', { context: 1 }),
    grep('beta', { output: 'count' }),
    grep('beta', { output: 'files' }),
    grep('common'),
  ])
  const results = world.model.results()
  expect(results).toEqual([
    'tests/test_timed.py:2:alpha\n[It was read as a regular expression.]',
    expect.stringContaining('outside the worktree'),
    expect.stringContaining('Nothing was searched'),
    'tests/test_timed.py',
    'tests/test_timed.py:1-one\ntests/test_timed.py:2:alpha\ntests/test_timed.py:3-three',
    'b.txt:2',
    'b.txt',
    expect.stringContaining('In all, 5,000 lines in 1 file'),
  ])
  expect(tokensIn(results[7])).toBeLessThan(2100)
})

test("a command's progress lines are folded, and a flood keeps its two ends", async ({ world }) => {
  await world.session(world.repository(), [
    run('for i in $(seq 100); do echo "Fetching [=> ] $i%"; done; seq 6'),
    run('seq 100000'),
  ])
  const [progress, flood] = world.model.results()
  expect(progress).toBe(
    'Fetching [=> ] 1%\n[98 progress lines]\nFetching [=> ] 100%\n1\n2\n3\n4\n5\n6\n[Exit status 0.]',
  )
  expect(flood).toMatch(/^1\n2\n[\s\S]*It is in (\S+)\][\s\S]*\n100000\n/)
  expect(tokensIn(flood)).toBeLessThan(4500)
})

test("the agent can wait for a background command's line or its end, and is told when one has ended", async ({
  world,
}) => {
  const wait = (more) => (request) => call('get_terminal_output', { id: terminalIn(request), ...more })
  const gate = (name) => `until [ -e $TMPDIR/${name} ]; do sleep 0.1; done`
  await world.session(world.repository(), [
    run(`${gate('a')}; sleep 0.5; echo Listening; ${gate('b')}; sleep 0.5; echo Bye; exit 3`, {
      isBackground: true,
    }),
    wait({ waitFor: 'Listening', timeout: 100 }),
    run('touch $TMPDIR/a'),
    wait({ waitFor: 'listening' }),
    run('touch $TMPDIR/b'),
    wait({ timeout: 60_000 }),
  ])
  const results = world.model.results()
  expect([results[1], results[3]]).toEqual([
    '[The wait timed out. Still running.]',
    'Listening\n[Still running.]',
  ])
  expect(results.slice(4).join()).toMatch(/has ended with status 3\.[\s\S]*Bye\n\[Exit status 3\.\]$/)
})

test('a private key that was read, with numbers before its lines, is masked in an export', async ({
  world,
}) => {
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
    type: 'pkcs1',
    format: 'pem',
  })
  const { id } = await world.session(world.repository({ 'notes.txt': key }), [readFile('notes.txt')])
  const exported = JSON.stringify(await world.json('export', id))
  expect(exported).toContain('[secret]')
  expect(exported).not.toContain(key.split('\n')[3])
})
