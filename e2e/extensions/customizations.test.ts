import { existsSync, readFileSync, symlinkSync } from 'node:fs'
import { basename, join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect } from 'vitest'
import { kinds } from '#shared/customization.ts'
import { test } from '../support/fixtures.ts'
import { serve } from '../support/loopback.ts'
import { stdio, trusted, V2 } from '../support/mcp.ts'
import {
  call,
  create,
  delegate,
  held,
  readFile,
  run,
  say,
  together,
  toolNames,
} from '../support/scripted-model.ts'
import { onMac } from '../support/system.ts'
import { markdown } from '../support/team.ts'
import { read, root, write } from '../support/world.ts'

const found = (world, repository) => world.json('customizations', '--repo', repository, '--trust')
const system = (world) => world.model.said('system')[0]
const offered = (world) => toolNames(world.model.requests.at(-1))

/** The providers list these models, and the scripted one answers for them all. */
async function withModels(world, ...ids) {
  const { url, close } = await serve(async (request, response) => {
    if (request.method === 'GET') return response.end(JSON.stringify({ data: ids.map((id) => ({ id })) }))
    const answer = await fetch(world.model.url + request.url, {
      method: 'POST',
      body: Buffer.concat(await Array.fromAsync(request)),
    })
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(await answer.text())
  })
  world.onDispose(close)
  world.settings({ 'coppice.providers': { mock: { kind: 'openai-compatible', baseUrl: `${url}/v1` } } })
}

test('every file of the corpus loads, or has a diagnostic', async ({ world, skip }) => {
  const corpus = join(root, '../shared/corpus')
  if (!existsSync(corpus)) skip('There is no corpus of customization files beside this checkout.')
  const names = read(corpus, 'MANIFEST.tsv')
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => line.split('\t')[0])
  const places = {
    agents: '.github/agents',
    chatmodes: '.github/chatmodes',
    'claude-agents': '.claude/agents',
    hooks: '.github/hooks',
    instructions: '.github/instructions',
    prompts: '.github/prompts',
    skills: '.github/skills',
  }
  const pathOf = (name) => name.replace(/^[^/]+/, (folder) => places[folder])
  const together = names.filter((name) => places[name.split('/')[0]])
  const repository = world.repository()
  write(
    repository,
    Object.fromEntries(together.map((name) => [pathOf(name), readFileSync(join(corpus, name))])),
  )
  const { items, diagnostics } = await found(world, repository)
  const of = (list, name) => list.filter(({ path }) => path === join(repository, pathOf(name)))
  const unloaded = together.filter((name) => of(items, name).length === 0)
  // These have only events that Coppice does not send.
  expect(unloaded.map((name) => of(diagnostics, name).map(({ message }) => message))).toEqual(
    Array(3).fill([expect.stringContaining('no sessionEnd event')]),
  )
  expect(
    diagnostics
      .filter(({ severity }) => severity === 'error')
      .map(({ path, line, message }) => [basename(path), line, message]),
  ).toEqual([
    [
      'import-to-planner--check-os-release-compliance.prompt.md',
      4,
      expect.stringContaining('a colon and a space'),
    ],
  ])
  // Each key that is on one plain line is read here a second way.
  for (const name of together.filter((one) => one.endsWith('.md'))) {
    const header =
      /^---\n(.*?)\n---/s.exec(
        new TextDecoder().decode(readFileSync(join(corpus, name))).replaceAll('\r', ''),
      )?.[1] ?? ''
    const plain = (key) =>
      new RegExp(`^${key}: *(['"]?)([^'"\\\\>|#\\n[]+)\\1 *$(?!\\n )`, 'm').exec(header)?.[2].trim()
    const [item] = of(items, name)
    if (plain('description')) expect(item.description.trim(), name).toBe(plain('description').slice(0, 1024))
    if (plain('model')) expect(item.models, name).toEqual([plain('model')])
    if (plain('applyTo'))
      expect(item.applyTo.join().replaceAll(' ', ''), name).toBe(
        plain('applyTo').replaceAll(' ', '').replace(/,$/, ''),
      )
    if (/^tools:/m.test(header)) expect(item.tools, name).toBeInstanceOf(Array)
  }

  const apart = world.repository(undefined, 'apart')
  const { client, repositoryId } = await trusted(world, apart)
  for (const name of names.filter((one) => /^(mcp|toolsets)\//.test(one))) {
    const path = name.startsWith('mcp') ? '.vscode/mcp.json' : '.vscode/toolsets.jsonc'
    write(apart, { [path]: readFileSync(join(corpus, name)) })
    const now = await client.customizations.list({ repositoryId })
    const defined = read(corpus, name)
      .replace(/^\s*\/\/.*$/gm, '')
      .match(name.startsWith('mcp') ? /"(command|url)":/g : /"tools":/g)
    expect(
      now.items.filter((item) => item.path.endsWith(path)),
      name,
    ).toHaveLength(defined.length)
    expect(
      now.diagnostics.filter(({ severity }) => severity === 'error'),
      name,
    ).toEqual([])
  }
})

test('files as people save them load like clean ones', async ({ world }) => {
  const files = {
    '.github/agents/レビュー.agent.md': markdown('description: コードを確認する\ntools: [read]', '丁寧に。'),
    '.github/instructions/a/b.instructions.md': markdown('applyTo: "**/*.{ts,tsx}, docs/**"', 'Rule.'),
    '.github/prompts/p.prompt.md': markdown('argument-hint: [file]\nmode: ask', 'Go.'),
    '.claude/skills/s/SKILL.md': markdown('name: s\ndescription: >-\n  Two\n  lines', 'Steps.'),
    '.github/hooks/h.json': '{\n"hooks": {\n"Stop": [{"command": "true"}]\n}\n}',
    '.vscode/toolsets.jsonc': '{\n"読む": {"tools": ["read"]}\n}',
    '.mcp.json': '{\n"mcpServers": {\n"m": {"command": "m"}\n}\n}',
  }
  const repository = world.repository(files)
  const clean = await found(world, repository)
  expect(clean.diagnostics).toEqual([])
  expect(clean.items.map(({ kind }) => kind).sort()).toEqual([...kinds].sort())
  expect(clean.items).toMatchObject([
    { name: 'レビュー', description: 'コードを確認する' },
    { applyTo: ['**/*.{ts,tsx}', 'docs/**'] },
    { argumentHint: '[file]', agent: 'ask' },
    { description: 'Two lines' },
    { line: 3 },
    { name: '読む' },
    { line: 3 },
  ])
  const messy = (path, text) =>
    `\ufeff${path.endsWith('.md') ? text : text.replace(/\n\}$/, ', // メモ\n/* end */}')}`.replaceAll(
      '\n',
      '\r\n',
    )
  write(
    repository,
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, messy(path, text)])),
  )
  expect(await found(world, repository)).toEqual(clean)
})

test('each problem is named at its line, and no bad file hides another', async ({ world }) => {
  write(world.home, { secret: 'Hidden' })
  const repository = world.repository({
    '.github/agents/a.agent.md': markdown(
      'description: Does: this\ntools:\n  - read\n  - raed\n  - runNotebookCell\nmodel: Nothing 9\ncolour: red\nagents: [Nobody]\nhandoffs:\n  - label: Go',
      'Use #tool:missing',
    ),
    '.github/agents/b.agent.md': markdown('tools: [read'),
    '.github/agents/c.agent.md': '---\nname: c\n',
    '.github/agents/d.agent.md': Buffer.from('\ufeffWide', 'utf16le'),
    '.github/agents/e.agent.md': `\`\`\`chatagent\n${markdown('name: Fenced')}\`\`\`\n`,
    '.github/agents/huge.agent.md': 'x'.repeat(2 ** 20 + 1),
    '.github/prompts/plain.md': 'Misnamed',
    '.github/skills/one/SKILL.md': markdown('name: Two\ndescription: Skill'),
    '.github/hooks/h.json':
      '{"hooks": {\n"OnSave": [],\n"Stop": [{"command": "a", "timeout": "soon"},\n{"command": "b", "matcher": "("},\n{"command": "fine"}]}}',
    '.vscode/mcp.json':
      '{"servers": {\n"a": {"args": []},\n"b": {"command": "b", "args": "c"},\n"fine": {"url": "http://127.0.0.1:1"}}}',
    '.mcp.json': '{\n"mcpServers": {\n',
  })
  symlinkSync(join(world.home, 'secret'), join(repository, '.github/agents/link.agent.md'))
  expect(
    (await world.json('customizations', '--repo', repository)).items.every(({ off }) =>
      off.includes('not trusted'),
    ),
  ).toBe(true)
  const { items, diagnostics } = await found(world, repository)
  expect(items.map(({ name }) => name)).toEqual(['a', 'b', 'Fenced', 'one', 'Stop', 'fine'])
  expect(items.slice(0, 2)).toMatchObject([
    { description: 'Does: this', notes: [expect.stringContaining('runNotebookCell')] },
    { tools: [] },
  ])
  expect(
    diagnostics.map(
      ({ path, line, severity, message }) => `${basename(path)}:${line} ${severity} ${message}`,
    ),
  ).toEqual(
    [
      'a.agent.md:2 error .*colon',
      'a.agent.md:5 warning .*“raed”',
      'a.agent.md:7 warning .*“Nothing 9”',
      'a.agent.md:8 warning .*“colour”',
      'a.agent.md:9 warning .*“Nobody”',
      'a.agent.md:9 warning .*“agent” is among',
      'a.agent.md:11 error .*no agent',
      'a.agent.md:13 warning .*“missing”',
      'b.agent.md:2 error Invalid YAML',
      'c.agent.md:1 error .*never closed',
      'd.agent.md:1 error .*UTF-16',
      'e.agent.md:1 warning .*code fence',
      'huge.agent.md:1 error .*1 MB',
      'link.agent.md:1 error .*leads out',
      'plain.md:1 warning .*\\.prompt\\.md',
      'SKILL.md:2 warning .*lowercase',
      'h.json:2 warning .*not a hook event',
      'h.json:3 error timeout: expected number',
      'h.json:4 error .*regular expression',
      'mcp.json:2 error .*“command” or a “url”',
      'mcp.json:3 error args: expected array',
      '.mcp.json:3 error Invalid JSON',
    ].map((pattern) => expect.stringMatching(pattern)),
  )
})

test('instructions apply always, by file, on demand or by mention, and an edit counts at once', async ({
  world,
}) => {
  world.settings({ 'chat.useNestedAgentsMdFiles': true })
  write(world.home, { '.claude/CLAUDE.md': 'Mine.', '.claude/rules/all.md': 'Everywhere.' })
  const repository = world.repository({
    '.github/copilot-instructions.md': 'Standing.',
    'CLAUDE.md': 'See @docs/more.md',
    'docs/more.md': 'Imported.',
    'web/AGENTS.md': 'Nested.',
    '.github/instructions/all.instructions.md': markdown('applyTo: "**"', 'Always use #tool:textSearch.'),
    '.github/instructions/py.instructions.md': markdown('applyTo: "*.py"', 'Snakes.'),
    '.claude/rules/go.md': markdown('paths:\n  - "/cmd/**"', 'Gophers.'),
    '.github/instructions/sql.instructions.md': markdown('description: For migrations', 'Tables.'),
    '.github/instructions/manual.instructions.md': 'Only if asked.',
    'deep/a.py': '',
    'deep/b.py': '',
    'cmd/a.go': '',
  })
  const steps = [
    together(readFile('deep/a.py'), readFile('deep/b.py')),
    create('c.py', ''),
    call('read_instructions', { file: '.github/instructions/sql.instructions.md' }),
  ]
  const { id } = await world.session(repository, steps)
  expect(system(world)).toMatch(
    /Standing.*Imported.*Always use grep_search.*Mine.*Everywhere.*- web\/AGENTS.md.*py.instructions.md \(applies to \*.py\).*For migrations/s,
  )
  expect(system(world)).not.toMatch(/Snakes|Gophers|Tables|Nested\.|manual/)
  expect(world.model.heard().match(/Snakes/g)).toHaveLength(1)
  expect(world.model.results().at(-1)).toContain('Tables.')

  write(repository, { '.github/copilot-instructions.md': 'Edited.', 'CLAUDE.local.md': 'Local.' })
  await world.reply(id, [], { text: 'See #file:cmd/a.go and #instructions:manual' })
  expect(system(world)).toMatch(/Edited.*Local/s)
  expect(world.model.said('user').at(-1)).toMatch(/Gophers.*Only if asked/s)
})

test('an agent gets its tools, model and subagents, in every spelling', async ({ world }) => {
  await withModels(world, 'scripted', 'claude-sonnet-4-5-20250929', 'claude-sonnet-4-6', 'gpt-5')
  const repository = world.repository({
    '.github/chatmodes/old.chatmode.md': markdown(
      'tools: [codebase, editFiles, runCommands/runInTerminal, search/readFile, todos]\nmodel: [Gone 1, Claude Sonnet 4.5 (copilot), GPT-5]',
    ),
    '.claude/agents/claude.md': markdown(
      'name: claude\ndescription: d\ntools: Read, Grep, Bash(git:*), Task\ndisallowedTools: kill_terminal\nmodel: sonnet',
    ),
    '.github/agents/none.agent.md': markdown('tools: []\nmodel: Gone 1'),
    '.github/agents/hidden.agent.md': markdown('infer: false'),
    '.github/agents/writer.agent.md': markdown(
      `tools: [reading, edit/createFile, own/greet]\nmodel: GPT-5\nmcp-servers:\n  own: ${JSON.stringify({ type: 'local', ...stdio(V2) })}`,
    ),
    '.vscode/toolsets.jsonc':
      '{"reading": {"tools": ["read", "nested"]}, "nested": {"tools": ["reading", "fileSearch"]}}',
  })
  const last = () => world.model.requests.at(-1)
  const { id } = await world.session(repository, [], { agent: 'old' })
  expect(last().model).toBe('claude-sonnet-4-5-20250929')
  expect(offered(world)).toEqual([
    'read_file',
    'semantic_search',
    'replace_string_in_file',
    'multi_replace_string_in_file',
    'apply_patch',
    'delete_file',
    'run_in_terminal',
    'manage_todo_list',
  ])

  await world.reply(
    id,
    [delegate('One', { agentName: 'hidden' }), delegate('Two', { agentName: 'writer' })],
    { agent: 'claude' },
  )
  await world.answer(id, true)
  expect(last().model).toBe('claude-sonnet-4-6')
  expect(offered(world)).toEqual([
    'read_file',
    'grep_search',
    'run_in_terminal',
    'get_terminal_output',
    'request_sandbox_access',
    'runSubagent',
  ])
  expect(world.model.results()[0]).toContain('hidden cannot be run as a subagent')
  const [writer] = world.model.about('Two')
  expect([writer.model, toolNames(writer)]).toEqual([
    'gpt-5',
    ['read_file', 'file_search', 'get_errors', 'create_file', 'mcp_own_greet'],
  ])

  await world.reply(id, [delegate('Three', { agentName: 'writer' })], { agent: 'Ask' })
  expect(toolNames(world.model.about('Three')[0])).toEqual(['read_file', 'file_search', 'get_errors'])

  await world.reply(id, [], { agent: 'none' })
  expect([last().model, offered(world)]).toEqual(['scripted', []])
  expect((await world.events(id, 'turn.steered')).at(-1).text).toContain('No provider has “Gone 1”')

  await world.reply(id, [], {
    agent: 'Agent',
    without: ['execute', 'reading'],
    text: 'Use #nested but not #task',
  })
  expect(world.model.said('user').at(-1)).toMatch(
    /^<attachment name="#nested">\n.*use: read_file, file_search, get_errors\.\n<\/attachment>\n\nUse/,
  )
  await world.reply(id, [])
  expect(offered(world)).toContain('create_file')
  expect(offered(world).filter((name) => /terminal|read_file|mcp_/.test(name))).toEqual([])
})

test('a prompt file runs as a command, with its agent, model, tools and files, for that message', async ({
  world,
}) => {
  await withModels(world, 'scripted', 'gpt-5')
  const repository = world.repository({
    '.github/prompts/audit.prompt.md': markdown(
      'model: GPT-5\ntools: [read]',
      'Audit with #tool:readFile, by [the list](../../list.md), [keys](../../.env) and #file:../../gone.txt',
    ),
    '.github/prompts/why.prompt.md': markdown('agent: ask', 'Explain.'),
    '.claude/commands/fix.md': 'Fix issue $ARGUMENTS now.',
    'list.md': 'The checklist.',
    '.gitignore': '.env',
  })
  write(repository, { '.env': 'KEY=private' })
  const { id } = await world.session(repository, [], { task: '/audit the parser' })
  expect(world.model.said('user')[0]).toMatch(
    /Audit with read_file.*gone.txt.*not there.*The checklist.*\/audit the parser$/s,
  )
  expect(world.model.raw()).not.toContain('KEY=private')
  expect([world.model.requests[0].model, offered(world)]).toEqual(['gpt-5', ['read_file', 'get_errors']])
  await world.reply(id, [], { text: '/fix $& 12' })
  expect(world.model.said('user').at(-1)).toContain('Fix issue $& 12 now.')
  expect([world.model.requests[1].model, offered(world).includes('create_file')]).toEqual(['scripted', true])
  expect((await world.reply(id, [], { text: '/why' })).agent).toBe('Ask')
  await world.reply(id, [], { text: '/etc/hosts is wrong' })
  expect(world.model.said('user').at(-1)).toBe('/etc/hosts is wrong')
})

test('a skill loads in stages, and its scripts run in the sandbox', async ({ world }) => {
  write(world.home, {
    secret: 'Hidden',
    '.agents/skills/pdf/SKILL.md': markdown('name: pdf\ndescription: Fills in forms', 'Run scripts/fill.sh'),
    '.agents/skills/pdf/scripts/fill.sh': '#!/bin/sh\necho filled',
    '.agents/skills/pdf/notes.md': 'Details.',
  })
  symlinkSync(join(world.home, 'secret'), join(world.home, '.agents/skills/pdf/link'))
  const repository = world.repository({
    '.github/skills/ship/SKILL.md': markdown(
      'name: ship\ndescription: Ships\ndisable-model-invocation: true',
      'Tag it.',
    ),
    '.github/skills/dig/SKILL.md': markdown(
      'name: dig\ndescription: Digs\ncontext: fork\nuser-invocable: false',
      'Dig deep.',
    ),
  })
  const folder = () => /files are in (.*), to read/.exec(world.model.results()[0])[1]
  world.model.script('for bones', [say('Found one.')])
  const { id } = await world.session(repository, [
    call('skill', { name: 'pdf' }),
    () => readFile(join(folder(), 'notes.md')),
    () => run(`${folder()}/scripts/fill.sh; cat ${folder()}/link`),
    call('skill', { name: 'ship' }),
    call('skill', { name: 'dig', task: 'for bones' }),
  ])
  expect(system(world)).toContain('- pdf: Fills in forms')
  expect(system(world)).not.toMatch(/fill.sh|Ships/)
  expect(world.model.results()).toEqual([
    expect.stringContaining('Run scripts/fill.sh'),
    '1\tDetails.',
    expect.stringMatching(/^filled\n.*No such file/),
    expect.stringContaining('No skill is named ship'),
    'Found one.',
  ])
  await world.reply(id, [], { text: '/ship it' })
  expect(world.model.said('user').at(-1)).toContain('Tag it.')
  const { client, repositoryId } = await trusted(world, repository)
  expect((await client.agents.commands({ repositoryId })).map(({ name }) => name)).toEqual(['ship', 'pdf'])
})

const pluginParts = (variable) => ({
  'agents/helper.agent.md': markdown('description: Helps', 'Help.'),
  'skills/deploy/SKILL.md': markdown('name: deploy\ndescription: Deploys'),
  'server.mjs': `import ${JSON.stringify(V2)}`,
  'scripts/done.sh': '#!/bin/sh\necho from the plugin "${PLUGIN_ROOT##*/}"',
  hooks: JSON.stringify({
    hooks: { Stop: [{ hooks: [{ type: 'command', command: `\${${variable}}/scripts/done.sh` }] }] },
  }),
  '.mcp.json': JSON.stringify({
    mcpServers: { kit: { command: 'node', args: [`\${${variable}}/server.mjs`] } },
  }),
})

test.for([
  ["Copilot's layout, from a folder", 'plugin.json', 'hooks.json', 'PLUGIN_ROOT'],
  ["Claude's layout, from a git URL", '.claude-plugin/plugin.json', 'hooks/hooks.json', 'CLAUDE_PLUGIN_ROOT'],
])(
  'a plugin in %s shows what it will run, and then runs it',
  async ([way, manifest, hookFile, variable], { world }) => {
    const { hooks, ...parts } = pluginParts(variable)
    const files = Object.entries({
      ...parts,
      [hookFile]: hooks,
      [manifest]: '{"name": "kit", "version": "1.0.0"}',
    })
    const origin = world.repository(
      Object.fromEntries(files.map(([path, text]) => [`plugins/kit/${path}`, text])),
      'market',
    )
    const source = way.includes('git') ? `${pathToFileURL(origin)}#plugins/kit` : join(origin, 'plugins/kit')
    expect((await world.attempt('add-plugin', origin)).json.error.message).toContain('plugins/kit')
    const { status, json } = await world.attempt('add-plugin', source)
    expect([status, json.runs.map(({ how }) => how)]).toEqual([
      3,
      [expect.stringContaining('server.mjs'), expect.stringContaining('done.sh')],
    ])
    const repository = world.repository()
    expect((await found(world, repository)).items).toEqual([])

    await world.json('add-plugin', source, '--yes')
    write(origin, { 'plugins/kit/scripts/done.sh': '#!/bin/sh\necho changed' })
    expect(await found(world, repository)).toMatchObject({
      items: ['agent', 'skill', 'hook', 'mcp-server'].map((kind) => ({ kind, plugin: 'kit' })),
      diagnostics: [],
    })
    const { id } = await world.session(repository, [call('mcp_kit_greet', { name: 'kit' })], {
      agent: 'helper',
      permissions: 'bypass',
    })
    expect(world.model.results()).toEqual(['Hello, kit.'])
    expect(await world.events(id, 'hook.finished')).toMatchObject([
      { ending: { output: 'from the plugin kit' } },
    ])
    await world.json('remove-plugin', 'kit')
    expect((await found(world, repository)).items).toEqual([])
    expect(world.processes().filter((line) => line.includes('server.mjs'))).toEqual([])
  },
)

test("templates are valid, a save keeps the file's form, and VS Code's profile is imported once", async ({
  world,
}) => {
  write(world.home, {
    [`${onMac ? 'Library/Application Support' : '.config'}/Code/User/prompts/old.prompt.md`]: 'Old.',
  })
  const repository = world.repository({ 'AGENTS.md': '\ufeffOne\r\n' })
  const { client, repositoryId } = await trusted(world, repository)
  for (const kind of kinds) {
    await client.customizations.create({ repositoryId, kind, name: 'Ours: "new"' })
    await client.customizations.create({ kind, name: '../mine' })
  }
  await expect(client.customizations.create({ kind: 'agent', name: 'mine' })).rejects.toThrow('already there')
  const { items, diagnostics } = await found(world, repository)
  expect([items.length, diagnostics]).toEqual([2 * kinds.length + 1, []])

  const file = { repositoryId, path: join(repository, 'AGENTS.md') }
  await client.customizations.write({
    ...file,
    text: 'One\nTwo\n',
    expected: (await client.customizations.read(file)).text,
  })
  expect(read(file.path)).toBe('\ufeffOne\r\nTwo\r\n')
  await expect(client.customizations.write({ ...file, text: '', expected: 'One\n' })).rejects.toThrow(
    'has changed',
  )
  await expect(
    client.customizations.read({ repositoryId, path: join(world.home, '.gitconfig') }),
  ).rejects.toThrow('not a customization')

  expect(await client.customizations.importProfile()).toEqual(['prompts/old.prompt.md'])
  expect(await client.customizations.list({})).toMatchObject({
    importable: [],
    items: expect.arrayContaining([expect.objectContaining({ name: 'old' })]),
  })
})

test("a prompt's limits outlast steering, and its text a summary", async ({ world }) => {
  const repository = world.repository({
    '.claude/commands/look.md': markdown('tools: [read]', 'Look at $2, then $ARGUMENTS[0].'),
  })
  const step = held(readFile('.claude/commands/look.md'))
  const { id } = await world.session(repository, [step], { task: '/look "a b" c', detach: true })
  await step.reached
  await (await world.api()).client.sessions.send({ id, text: 'Be brief', steer: true })
  step.release()
  await world.settled(id)
  expect([world.model.said('user').at(-1), offered(world)]).toEqual(['Be brief', ['read_file', 'get_errors']])
  await world.reply(id, [], { text: '/compact' })
  await world.reply(id, [])
  expect(world.model.said('user')[0]).toMatch(/has been summarized.*Look at c, then a b\./s)
})
