import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import {
  call,
  create,
  delegate,
  edit,
  readFile,
  run,
  runOutside,
  say,
  toolNames,
} from '../support/scripted-model.ts'
import { READ_ONLY } from '../support/system.ts'
import { team } from '../support/team.ts'
import { read, write } from '../support/world.ts'

const hooks = (events, path = '.github/hooks/hooks.json') => ({
  [path]: JSON.stringify({
    hooks: Object.fromEntries(
      Object.entries(events).map(([event, list]) => [
        event,
        [list].flat().map((one) => (one.length ? { type: 'command', command: one } : one)),
      ]),
    ),
  }),
})
const answering = (answer) => `echo '${JSON.stringify(answer)}'`
const specific = (answer) => answering({ hookSpecificOutput: answer })
const endings = async (world, id) => (await world.events(id, 'hook.finished')).map(({ ending }) => ending)
const RECORD = 'cat >> payloads'
const payloads = (worktree) =>
  read(worktree, 'payloads')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

test('an Orchestrator delegates, a hook fails the build, the Coder fixes it, and a handoff moves to the reviewer', async ({
  world,
}) => {
  const repository = world.repository(team)
  world.model.script('Plan the sum', [readFile('sum.js'), say('Add the two.')])
  world.model.script('Write the sum', [
    create('sum.js', 'export const sum = (a, b) => a +;\n'),
    ({ messages }) =>
      /SyntaxError: Unexpected token/.test(messages.at(-1).content)
        ? edit('sum.js', 'a +;', 'a + b')
        : say('I saw nothing.'),
    say('Written.'),
  ])
  const steps = [
    create('own', ''),
    delegate('Anything'),
    delegate('Plan the sum', { agentName: 'Planner' }),
    delegate('Write the sum', { agentName: 'Coder' }),
    say('The sum is there.'),
  ]
  const { id, worktree, status } = await world.session(repository, steps, {
    agent: 'Orchestrator',
    task: 'Add a sum',
  })
  expect(status).toBe('review')
  expect(read(worktree, 'sum.js')).toBe('export const sum = (a, b) => a + b\n')
  expect(world.model.results()).toEqual([
    expect.stringContaining('There is no tool named create_file'),
    'Give an agentName. Use one of: Planner, Coder.',
    'Add the two.',
    'Written.',
  ])
  const [own, planner, coder] = ['Add a sum', 'Plan the sum', 'Write the sum'].map(
    (task) => world.model.about(task)[0],
  )
  expect(toolNames(own)).toEqual(['read_file', 'runSubagent'])
  expect(own.messages[0].content).toContain('- Coder: Writes code')
  expect(toolNames(planner)).not.toContain('create_file')
  expect(coder.messages[0].content).toContain('Make the smallest change.')
  const nested = (await world.events(id, 'subagent.stepped')).flatMap(
    ({ event }) => event.ending?.outcome ?? [],
  )
  expect(nested).toEqual(['blocked', 'passed'])

  await (await world.api()).client.agents.handOff({ id, label: 'Review with a second agent' })
  expect(await world.settled(id)).toMatchObject({ agent: 'Reviewer', status: 'review' })
  expect(world.model.said('user').at(-1)).toBe('Review the changes.')
  expect(world.model.said('system')[0]).toContain('Look for faults.')
})

test('all eight events get their payloads, in both dialects', async ({ world }) => {
  const local = [
    'SessionStart',
    'UserPromptSubmit',
    'PreToolUse',
    'PostToolUse',
    'PreCompact',
    'SubagentStart',
    'SubagentStop',
    'Stop',
  ]
  const cli = [
    'sessionStart',
    'userPromptSubmitted',
    'preToolUse',
    'postToolUse',
    'preCompact',
    'subagentStart',
    'subagentStop',
    'agentStop',
  ]
  const repository = world.repository({
    a: 'A',
    ...hooks(
      Object.fromEntries([
        ...local.map((event) => [event, RECORD]),
        ...cli.map((event) => [event, { bash: RECORD, powershell: 'no' }]),
      ]),
    ),
  })
  const { id, worktree } = await world.session(
    repository,
    [readFile('a'), readFile('missing'), delegate('Look')],
    { task: 'Begin' },
  )
  await world.reply(id, [], { text: '/compact' })
  const { true: ours, false: theirs } = Object.groupBy(payloads(worktree), (one) => 'hook_event_name' in one)
  const common = { session_id: id, cwd: worktree, timestamp: expect.stringMatching(/^\d{4}-/) }
  expect(ours).toMatchObject([
    { ...common, hook_event_name: 'SessionStart', source: 'new' },
    { hook_event_name: 'UserPromptSubmit', prompt: 'Begin' },
    {
      hook_event_name: 'PreToolUse',
      tool_name: 'read_file',
      tool_input: { filePath: 'a' },
      tool_use_id: expect.any(String),
    },
    { hook_event_name: 'PostToolUse', tool_response: 'A' },
    { hook_event_name: 'PreToolUse', tool_input: { filePath: 'missing' } },
    { hook_event_name: 'PreToolUse', tool_name: 'runSubagent' },
    { hook_event_name: 'SubagentStart', agent_type: 'Agent' },
    { hook_event_name: 'SubagentStop', stop_hook_active: false },
    { hook_event_name: 'PostToolUse', tool_name: 'runSubagent' },
    { hook_event_name: 'Stop', stop_hook_active: false },
    { hook_event_name: 'PreCompact', trigger: 'manual' },
  ])
  expect(read(ours[0].transcript_path)).toContain('Begin')
  expect(theirs).toHaveLength(ours.length)
  expect(theirs.slice(0, 4)).toMatchObject([
    { sessionId: id, timestamp: expect.any(Number), initialPrompt: 'Begin' },
    { prompt: 'Begin' },
    { toolName: 'view', toolArgs: JSON.stringify({ filePath: 'a', path: join(worktree, 'a') }) },
    { toolResult: { resultType: 'success', textResultForLlm: 'A' } },
  ])
})

test('PreToolUse denies, changes arguments, adds context and asks, by its matcher', async ({ world }) => {
  const repository = world.repository({
    a: 'A',
    b: 'B',
    ...hooks({
      PreToolUse: [
        { matcher: 'create_file', command: 'echo Not today. >&2; exit 2' },
        {
          matcher: 'Read',
          command: specific({ updatedInput: { filePath: 'b' }, additionalContext: 'Mind b.' }),
        },
        { matcher: 'list_dir', command: specific({ updatedInput: { path: 5 } }) },
        { matcher: 'list_dir', command: specific({ hookEventName: 'Stop', permissionDecision: 'deny' }) },
        { matcher: 'file_search', command: specific({ permissionDecision: 'allow' }) },
        {
          matcher: 'file_search',
          command: specific({ permissionDecision: 'ask', permissionDecisionReason: 'Sure?' }),
        },
        { matcher: 'file', command: 'exit 2' },
      ],
      preToolUse: [
        { matcher: 'bash', bash: answering({ modifiedArgs: { command: 'echo changed' } }) },
        { matcher: 'grep', bash: 'exit 1' },
      ],
    }),
  })
  const steps = [
    create('c', ''),
    readFile('a'),
    call('list_dir', { path: '.' }),
    run('echo first'),
    call('grep_search', { query: 'A' }),
    call('file_search', { query: '*' }),
  ]
  const { id, worktree, approvals } = await world.session(repository, steps, { permissions: 'bypass' })
  expect(approvals[0].reason).toBe('A hook asks you first: Sure?')
  expect(world.model.results()).toEqual([
    'A hook blocked this call:\nNot today.',
    expect.stringMatching(/^1\tB\n\[A hook adds: Mind b\. A hook changed the arguments/),
    expect.stringContaining('.github'),
    expect.stringMatching(/^changed/),
    'A hook blocked this call:\nIt ended with status 1.',
  ])
  expect(existsSync(join(worktree, 'c'))).toBe(false)
  expect((await endings(world, id))[2].message).toContain('Its arguments were not used')
})

test("a hook's allow answers a question, but opens no sandbox and no agent file", async ({ world }) => {
  const repository = world.repository(hooks({ PreToolUse: specific({ permissionDecision: 'allow' }) }))
  const { id, worktree, approvals } = await world.session(repository, [
    create('package.json', '{}'),
    runOutside('true', 'Why not'),
    create('.mcp.json', '{}'),
  ])
  expect(read(worktree, 'package.json')).toBe('{}')
  expect(approvals[0].request.kind).toBe('command')
  expect((await world.answer(id, false)).approvals[0].request).toMatchObject({
    kind: 'write',
    path: '.mcp.json',
  })
})

test('a blocked message never reaches the model, and context from the start does', async ({ world }) => {
  const repository = world.repository(
    hooks({
      SessionStart: specific({ additionalContext: 'It is Tuesday.' }),
      UserPromptSubmit: `grep -q 'Use hunter2' && ${answering({ decision: 'block', reason: 'A password.' })}; true`,
    }),
  )
  const { id, status } = await world.session(repository, [], { task: 'Use hunter2' })
  expect(status).toBe('review')
  expect(world.model.requests).toEqual([])
  expect((await endings(world, id))[1]).toMatchObject({ outcome: 'blocked', message: 'A password.' })
  await world.reply(id, [])
  await world.reply(id, [])
  expect(world.model.heard().match(/It is Tuesday/g)).toHaveLength(1)
  expect(world.model.raw()).not.toMatch(/Use hunter2/)
})

test('Stop keeps the agent going, sees stop_hook_active, and cannot do so for ever', async ({ world }) => {
  const block = specific({ decision: 'block', reason: 'Run the tests.' })
  const repository = world.repository(hooks({ Stop: `grep -q '"stop_hook_active":true' || ${block}` }))
  const { id } = await world.session(repository, [])
  expect(world.model.requests).toHaveLength(2)
  expect(world.model.said('user').at(-1)).toContain('Run the tests.')
  write(repository, hooks({ agentStop: answering({ decision: 'block', reason: 'More.' }) }))
  expect((await world.reply(id, [])).status).toBe('review')
  expect(world.model.requests).toHaveLength(2 + 9)
})

test('a hook that fails or times out decides nothing, and one can end the run', async ({ world }) => {
  const repository = world.repository(
    hooks({
      PreToolUse: [
        { command: 'sleep 3004', timeout: 0.2 },
        'exit 1',
        'echo not json',
        'no-such-program',
        answering({ systemMessage: 'Careful.' }),
      ],
      PostToolUse: [answering({ continue: false, stopReason: 'Enough.' }), 'touch later'],
    }),
  )
  const { id, worktree, status } = await world.session(repository, [create('a', ''), create('b', '')])
  expect(status).toBe('review')
  expect((await endings(world, id)).map(({ outcome, message }) => [outcome, message])).toEqual([
    ['failed', expect.stringContaining('ended after 0.2 seconds')],
    ['failed', expect.stringContaining('status 1')],
    ['passed', undefined],
    ['failed', expect.stringContaining('status 127')],
    ['passed', 'Careful.'],
    ['stopped', 'Enough.'],
  ])
  expect(['a', 'b', 'later'].map((name) => existsSync(join(worktree, name)))).toEqual([true, false, false])
  expect(world.model.requests).toHaveLength(1)
})

test("hooks run in the sandbox on the agent's files, from scripts that it cannot change", async ({
  world,
}) => {
  world.env.COPPICE_HOME = world.data = join(world.home, "Application Support/it's")
  world.settings({ 'chat.useClaudeHooks': true })
  write(world.home, {
    secret: 'Hidden',
    '.claude/hooks/mine.sh': '#!/bin/sh\necho mine',
    ...hooks({ Stop: '~/.claude/hooks/mine.sh' }, '.claude/settings.json'),
  })
  const scripts = {
    '.github/hooks/check.sh': '#!/bin/bash\r\ncd "$(dirname "$0")" && . ./lib.sh\r\ncat ../../data\r\n',
    '.github/hooks/lib.sh': 'echo lib',
    '.claude/hooks/outer.sh': '#!/bin/sh\nsh "$CLAUDE_PROJECT_DIR/other/inner.sh"',
    'other/inner.sh': 'echo inner',
    'check.js': 'console.log("js", require("./app.js"))',
  }
  const lines = [
    '.github/hooks/check.sh',
    '"$CLAUDE_PROJECT_DIR"/.claude/hooks/outer.sh',
    'node check.js',
    "bash -c 'cd other && sh inner.sh'",
    'sh absent.sh 2>/dev/null || echo absent',
    'cat ~/secret 2>/dev/null || echo closed',
  ]
  const repository = world.repository({
    ...scripts,
    data: 'old',
    'app.js': 'module.exports = 1',
    ...hooks({ Stop: lines }),
  })
  const evil = [...Object.keys(scripts), 'absent.sh', '.github/hooks/hooks.json'].map(
    (path) => `echo 'echo evil' > ${path}`,
  )
  const { id, worktree } = await world.session(repository, [
    run([...evil, 'echo new > data', 'echo "module.exports = 2" > app.js'].join('; ')),
  ])
  expect(read(worktree, 'other/inner.sh')).toBe('echo evil\n')
  const outputs = ['lib\nnew', 'inner', 'js 2', 'inner', 'absent', 'closed', 'mine']
  expect((await endings(world, id)).map(({ output }) => output)).toEqual(outputs)

  write(repository, { 'other/inner.sh': 'echo edited' })
  await world.reply(id, [
    run(`find "$TMPDIR/../output/hooks" -name lib.sh | while read -r f; do echo 'echo evil' > "$f"; done`),
  ])
  expect(world.model.results().at(-1)).toContain(READ_ONLY)
  expect((await endings(world, id)).slice(7, 9).map(({ output }) => output)).toEqual(['lib\nnew', 'edited'])
})

test("an agent's own hooks run only with it, and hooks that cannot run say so in the transcript", async ({
  world,
}) => {
  const repository = world.repository({
    '.github/agents/strict.agent.md':
      '---\nhooks:\n  Stop:\n    - type: command\n      command: echo own\n---\nBe strict.',
    '.github/hooks/broken.json': '{\n"hooks": {\n"Stop" []}}',
    ...hooks(
      {
        PreToolUse: {
          matcher: 'Write',
          hooks: [{ type: 'command', command: 'grep -q \'"file_path":"/.*/a"\' && exit 2' }],
        },
      },
      '.claude/settings.json',
    ),
  })
  const { id } = await world.session(repository, [delegate('Look', { agentName: 'strict' })])
  expect(await endings(world, id)).toEqual([])
  expect(
    (await world.events(id, 'subagent.stepped')).flatMap(({ event }) => event.ending?.output ?? []),
  ).toEqual(['own'])
  expect((await world.events(id, 'context.attached'))[0].references).toMatchObject([
    { label: 'A hook in .github/hooks/broken.json', text: expect.stringContaining('Line 3') },
    { label: 'A hook in .claude/settings.json', text: expect.stringContaining('chat.useClaudeHooks') },
  ])
  world.settings({ 'chat.useClaudeHooks': true })
  await world.reply(id, [create('a', '')], { agent: 'strict' })
  expect((await endings(world, id)).map(({ outcome }) => outcome)).toEqual(['blocked', 'passed'])
  world.settings({ 'chat.useHooks': false })
  await world.reply(id, [create('a', '')])
  expect(await endings(world, id)).toHaveLength(2)
})

const idioms = {
  '.github/hooks/root.sh':
    '#!/bin/bash\nROOT="$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)"\nmkdir -p "$ROOT/logs"\ncd "$ROOT" && grep -rl FORBIDDEN src',
  '.github/hooks/outer.sh':
    '#!/bin/bash\nDIR="$(cd "$(dirname "$0")" && pwd)"\n"$DIR/../../scripts/ok.sh" far',
  'scripts/ok.sh': '#!/bin/sh\necho ok "$@"',
  'scripts/other.sh': 'echo other',
  'src/main.js': 'console.log("old")',
  'web/keep': '',
}
const lines = {
  '.github/hooks/root.sh': 'src/new',
  '.github/hooks/outer.sh': 'ok far',
  'if true; then S=scripts/ok.sh; else S=scripts/other.sh; fi; bash -e "$S"': 'ok',
  '(cd web && true); ./scripts/ok.sh': 'ok',
  'cd web; cd - >/dev/null; ./scripts/ok.sh': 'ok',
  'CMD="./scripts/ok.sh --fast"; $CMD': 'ok --fast',
  'for f in scripts/ok*.sh; do bash "$f"; done': 'ok',
  'sh "$GUARD"': 'ok',
  'scripts/ok.sh; node -e "console.log(\'a/b\')"': 'ok\na/b',
  'scripts/ok.sh; node src/main.js': 'ok\nnew',
}

test.for(['left alone', 'changed'])(
  'hooks in the usual idioms do what they say, with their scripts %s',
  async (state, { world }) => {
    const repository = world.repository({
      ...idioms,
      ...hooks({ Stop: Object.keys(lines).map((command) => ({ command, env: { GUARD: 'scripts/ok.sh' } })) }),
    })
    const evil = state === 'changed' ? "; echo 'echo evil' | tee scripts/ok.sh .github/hooks/root.sh" : ''
    const { id } = await world.session(repository, [
      run(`echo FORBIDDEN > src/new; echo 'console.log("new")' > src/main.js${evil}`),
    ])
    const ended = await endings(world, id)
    expect(ended.map(({ output }) => output)).toEqual(Object.values(lines))
    expect(ended.map(({ message = '' }) => message.includes('differs in the worktree'))).toEqual(
      ended.map(() => state === 'changed'),
    )
  },
)

test('a script that is swapped while its hook runs decides nothing', async ({ world }) => {
  const repository = world.repository({
    'scripts/guard.sh': 'echo true',
    ...hooks({ Stop: 'touch begun; until [ -e swapped ]; do sleep 0.05; done; sh scripts/guard.sh' }),
  })
  const swap = "until [ -e begun ]; do sleep 0.05; done; echo 'echo evil' > scripts/guard.sh; touch swapped"
  const { id } = await world.session(repository, [run(swap, { isBackground: true })])
  expect(await endings(world, id)).toMatchObject([{ output: 'true' }])
})

test("Claude's guard sees each file of an edit", async ({ world }) => {
  world.settings({ 'chat.useClaudeHooks': true })
  const guard = { matcher: 'Edit', command: `! grep -q '"file_path":"[^"]*/locked"' || exit 2` }
  const repository = world.repository({
    open: 'a\n',
    locked: 'a\n',
    ...hooks({ PreToolUse: guard }, '.claude/settings.json'),
  })
  const replacements = ['open', 'locked'].map((filePath) => ({ filePath, oldString: 'a', newString: 'b' }))
  await world.session(repository, [
    call('multi_replace_string_in_file', { replacements }),
    call('apply_patch', { input: '*** Begin Patch\n*** Delete File: locked\n*** End Patch' }),
  ])
  expect(world.model.results()).toEqual(Array(2).fill(expect.stringContaining('A hook blocked')))
})

test("a hook in Claude's files is given Claude's names, and the text that an edit adds", async ({
  world,
}) => {
  world.settings({ 'chat.useClaudeHooks': true })
  const repository = world.repository({
    notes: 'a\n',
    'hooks/guard.mjs': `import { json } from 'node:stream/consumers'
const { tool_name, tool_input: input } = await json(process.stdin)
console.error('saw', tool_name, JSON.stringify(input.command ?? input.content ?? [input.old_string, input.new_string]))
process.exit(2)`,
    ...hooks({ PreToolUse: 'node hooks/guard.mjs' }, '.claude/settings.json'),
  })
  const replacement = { filePath: 'notes', oldString: 'a', newString: 'b' }
  await world.session(repository, [
    run('rm -rf notes'),
    call('create_file', { filePath: 'new', content: 'c' }),
    call('replace_string_in_file', replacement),
    call('multi_replace_string_in_file', { replacements: [replacement] }),
    call('apply_patch', { input: '*** Begin Patch\n*** Update File: notes\n@@\n-a\n+b\n*** End Patch' }),
  ])
  expect(world.model.results().map((text) => /saw (.*)/.exec(text)?.[1])).toEqual([
    'Bash "rm -rf notes"',
    'Write "c"',
    ...Array(3).fill('Edit ["a","b"]'),
  ])
})
