import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { decideCommand } from '../commands.ts'
import { rulesWith } from '../test-rules.ts'

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'coppice-rules-')))
afterAll(() => rmSync(folder, { recursive: true }))
const [worktree, checkout, changed] = Object.entries({
  worktree: 'true',
  checkout: 'true',
  changed: 'false',
}).map(([name, script]) => {
  mkdirSync(join(folder, name))
  writeFileSync(
    join(folder, name, 'package.json'),
    JSON.stringify({ scripts: { test: script, gen: 'true', publish: 'true' } }),
  )
  return join(folder, name)
})
symlinkSync(checkout, join(worktree, 'link'))

function judge(command, rules = {}, { sandboxed = false, settings, folders, permits } = {}) {
  const user = {
    'chat.agent.sandbox.enabled': sandboxed ? 'on' : 'off',
    'chat.tools.terminal.autoApprove': rules,
    ...settings,
  }
  return decideCommand(
    { kind: 'command', command, sandboxed },
    rulesWith({ user, permits, folders: { worktree, checkout, ...folders } }),
  )
}

async function expectDecisions({ allow = [], ask = [] }, ...context) {
  const decided = { allow: [], ask: [] }
  for (const command of [...allow, ...ask]) decided[(await judge(command, ...context)).decision].push(command)
  expect(decided).toEqual({ allow, ask })
}

const lines = (text) => text.raw.join('').trim().split(/\n\s*/)

test('the defaults approve what only reads', () =>
  expectDecisions({
    allow: lines`
      ls -la src/*.ts | wc -l
      cd src && cat "a b.txt" 2>/dev/null || echo none; pwd
      git -C sub --no-pager log --oneline -5 HEAD@{1}
      git diff --stat 2>&1 | tail -n 3
      git branch -a --contains main
      echo "in $(pwd) as $USER"
      find . -name '*.ts' -not -path './x/*'
      rg -n --pretty foo src
      sed -n '1,20p;/^a[0-9]/{s/a/b/g;p}' a.txt
      sed -i 's|a|b|' a.txt
      sort -rn a.txt
      date -Iseconds
      xxd -l 64 a.bin
      for f in a b; do cat $f; done
      echo hi > out.txt
      docker ps
      npm ci
      l"s" \-a # && rm x`,
    ask: lines`
      make
      rm x
      lsof
      git-foo status
      "git status"
      git push
      git -c core.pager=x log
      git diff --output=x
      git diff --out x
      git branch -vD x
      git branch --del x
      npm ci --prefix x
      rg --pre=x a
      sort -uo x a
      sort --comp=x a
      tree -o x
      date -s now
      xxd a b
      column -c 99999
      sed -e p a
      sed 1e a
      sed 's/a/b/w x' a
      sed 's/[/]/g;s/w x/p' a
      sed -n 'r /etc/passwd' a
      ./ls
      > x`,
  }))

test('quoting, expansions, wrappers and odd syntax never turn an ask into an allow', () =>
  expectDecisions(
    {
      allow: [
        'make',
        'env make',
        'bash -c "make && ls"',
        'timeout 5 make',
        'bash build.sh',
        'cat <<E\ntext $v\nE',
        "cat <<'E'\n$(rm x)\nE",
        'command -v rm',
      ],
      ask: [
        ...lines`
          "rm" x
          r\m x
          r''m x
          $'rm' x
          $'\x72m' x
          /bin/rm x
          /bin/r? x
          {rm,x}
          $(echo rm) x
          $X x
          echo $(rm x)
          echo "a $(echo $(rm x))"
          cat <(rm x)
          ls > >(rm x)
          ls <<< "$(rm x)"
          env rm x
          env -S 'rm x'
          env -i A=1 ls
          command rm x
          exec rm x
          nice -n 5 nohup timeout -s KILL 5 rm x
          sudo -u root rm x
          time rm x
          time { rm x; }
          ! rm x
          busybox rm x
          bash -c 'ls; rm x'
          sh -ec "rm x"
          bash -o pipefail -c 'rm x'
          echo rm x | bash
          bash /dev/stdin <<< 'rm x'
          source <(echo rm x)
          trap 'rm x' EXIT
          watch rm x
          find . -e"x"ec ls \;
          find . -{delete,print}
          find . $(echo -delete)
          find *
          ls() { make; }; ls
          PATH=. ls
          PATH=.; ls
          for PATH in .; do ls; done
          printf -v PATH .; ls
          test -v 'a[$(rm x)]'
          echo 'a[$(rm x)]'; echo $((_))
          [[ -v x ]]
          case a in a) rm x;; esac
          coproc rm x
          git > /dev/null push
          git -C a push
          git $VERB
          ls &&
          echo "open`,
        'echo `rm x`',
        'echo `ls` `rm x`',
        'echo $\x7bx:-$(rm x)}',
        'echo $\x7bx@P}',
        'ls\nrm x',
        'ls\n\\rm x',
        'r\\\nm x',
        'ls\r#; rm x',
        'cat <<E\n`rm x`\nE',
        'cat <<E | rm x\na\nE',
        "cat <<'E'\na\nE\nrm x\nE",
        `echo ${'$('.repeat(3000)}ls${')'.repeat(3000)}`,
      ],
    },
    { '/.*/': true, 'git push': false },
  ))

test('a write asks unless it plainly stays in the worktree', async () => {
  await expectDecisions({
    allow: ['echo a >> sub/new.txt', 'ls &> /dev/null; ls >&2', `echo a > ${worktree}/x`],
    ask: lines`
      echo a > ../x
      echo a >| /tmp/x
      echo a &>> ~/x
      echo a > $HOME/x
      echo a > link/x
      echo a > link/../x
      echo a >& /tmp/x
      { echo a; } > /tmp/x
      cd /tmp && echo a > x
      echo a > package.json
      echo a > .git/config
      sed -i s/a/b/ /tmp/x
      cat a > /dev/tcp/a.test/80
      cat < /dev/tcp/a.test/80`,
  })
  const blocking = (value) => ({ settings: { 'chat.tools.terminal.blockDetectedFileWrites': value } })
  await expectDecisions({ allow: ['ls > /dev/null'], ask: ['ls > x'] }, {}, blocking('all'))
  await expectDecisions({ allow: ['ls > /tmp/x'] }, {}, blocking('never'))
})

test('keys match whole words, folders, patterns and whole lines', async () => {
  await expectDecisions(
    {
      allow: [
        'make all',
        './tools/go.sh',
        'scripts/bash/a.sh --json',
        'UV run x',
        'a "b" | c',
        'curl x',
        'bin/win.exe',
      ],
      ask: [
        'makefile',
        'make-all',
        'tools/go.shx',
        'scripts/bash/../../x',
        'uv "run x"',
        'a "b"',
        'cat x',
        'make && make clean',
        'make x | make y',
        'unknown',
      ],
    },
    {
      make: true,
      'make clean': false,
      'tools/go.sh': true,
      'scripts/bash/': true,
      'bin\\win.exe': true,
      '/^uv run\\b/gi': true,
      '/^a "b" \\| c$/': { approve: true, matchCommandLine: true },
      '/x \\| make/': { approve: false, matchCommandLine: true },
      curl: true,
      cat: null,
      '': true,
      '/(/': true,
      '/z*/': true,
    },
  )
  await expectDecisions(
    { allow: ['make'], ask: ['ls'] },
    { make: true },
    { settings: { 'chat.tools.terminal.ignoreDefaultAutoApproveRules': true } },
  )
  await expectDecisions(
    { ask: ['make', 'ls'] },
    { make: true },
    { settings: { 'chat.tools.terminal.enableAutoApprove': false } },
  )
})

test("the checkout's scripts run unasked, while the worktree's are the same", async () => {
  await expectDecisions({
    allow: ['npm test', 'npm run gen -- --all', 'pnpm run gen 2>&1 | tail'],
    ask: ['npm run other', 'yarn publish', 'npm test --script-shell=x', 'cd sub && npm test'],
  })
  for (const options of [
    { folders: { worktree: changed } },
    { folders: { checkout: undefined } },
    { settings: { 'chat.tools.terminal.autoApproveWorkspaceNpmScripts': false } },
  ])
    await expectDecisions({ ask: ['npm run gen'] }, {}, options)
})

test("in the sandbox only the user's own false rules ask", async () => {
  await expectDecisions({ allow: ['rm -rf x', 'eval "$X"', 'ls &&'] }, { ls: true }, { sandboxed: true })
  await expectDecisions(
    {
      allow: [
        'rm x',
        'A=1 npm test > /tmp/x',
        'git commit -m push',
        'ls *.ts $HOME',
        'if [ -f a ]; then npm run x; fi',
        "cat > a <<'E'\ngit push\nE",
        "python3 - <<'E'\nprint(1)\nE",
        '[[ -f README.md && "$A" == b* ]] && echo $\x7bPIPESTATUS[0]}',
        'case $A in a|b) ls;; *) pwd;; esac',
        'trap "echo done" EXIT',
      ],
      ask: [
        'git push',
        'A=1 git "push"',
        'ls | xargs git',
        'find . -exec git push \\;',
        'npm publish',
        'npm $X',
        'eval "$X"',
      ],
    },
    { 'git push': false, '/npm publish/': false },
    { sandboxed: true },
  )
})

test('what a dialog offers approves that command, however it is redirected, and no other', async () => {
  const [exact, wide] = (await judge('npm run build 2>&1 | tail -5')).offers
  const others = [
    'npm run build && touch x',
    'npm run build; rm x',
    'env npm run build',
    'sudo npm run build',
    'bash -c "npm run build"',
    'A=1 npm run build',
    'npm run build $(touch x)',
    'npm run build > /tmp/x',
    'npm run build:prod',
    'npm run',
  ]
  await expectDecisions(
    { allow: ['npm run build', ' npm  "run" build >/dev/null'], ask: ['npm run build --watch', ...others] },
    {},
    { permits: exact },
  )
  await expectDecisions({ allow: ['npm run build --watch'], ask: others }, {}, { permits: wide })
  await expectDecisions({ ask: ['npm run build'] }, { npm: false }, { permits: exact })

  for (const command of ['rm x', 'A=1 make', 'make > /tmp/x', 'make $X', '[[ a ]]']) {
    const [narrowest] = (await judge(command)).offers
    await expectDecisions({ allow: [command], ask: [`${command} y`] }, {}, { permits: narrowest })
  }
})

test('the reason names the deciding rule and where it is from', async () => {
  const reasons = await Promise.all(
    ['ls && make', 'ls; rm x', 'find . -delete'].map(
      async (command) => (await judge(command, { make: true })).reason,
    ),
  )
  expect(reasons).toEqual([
    expect.stringMatching(/`ls`.*the defaults.*`make`.*your settings/),
    expect.stringContaining(
      '`rm x` matches the rule `rm` of chat.tools.terminal.autoApprove, from the defaults',
    ),
    expect.stringContaining('the rule `find -exec`'),
  ])
})

test('a grant to leave the sandbox covers trimming its output, and lends no program that reads files', async () => {
  const leaving = (permits) => ({ permits, settings: { 'chat.agent.sandbox.enabled': 'on' } })
  const [, wide] = (await judge('make test 2>&1 | grep FAIL | tail -20', {}, leaving())).offers
  await expectDecisions(
    {
      allow: ['make test -j2 | tail -n 5', `cd ${worktree} && make test | grep FAIL`],
      ask: [
        'tail ~/.ssh/id',
        'make test | tail /x',
        'grep FAIL /x',
        'make test | tail < /x',
        'cd /x && make test',
        'tail',
      ],
    },
    {},
    leaving(wide),
  )
  expect((await judge('cat notes', {}, leaving())).offers).toHaveLength(1)
})
