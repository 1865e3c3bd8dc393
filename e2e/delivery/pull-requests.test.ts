import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { describe, expect } from 'vitest'
import { test } from '../support/fixtures.ts'
import { failure } from '../support/landing.ts'
import { numbered } from '../support/numbered.ts'
import { withGitea } from '../support/on-gitea.ts'
import { create, edit, run, say } from '../support/scripted-model.ts'
import { read, until, write } from '../support/world.ts'

const work = [create('feature.txt', 'feature\n'), say('Adds the feature.')]

describe('Gitea', () => {
  const { gitea, published } = withGitea()

  const statusOnce = (world, id, isThere) =>
    until('the forge to catch up', async () => {
      const status = await world.json('pr-status', id)
      return isThere(status) && status
    })

  test('Git LFS files are uploaded with a pull request, also when hooks are skipped', async ({ world }) => {
    world.installLfs()
    const { repository, api } = await published(world, { '.gitattributes': '*.bin filter=lfs -text\n' })
    const { id, branch } = await world.session(repository, [create('model.bin', 'weights\n')])
    await world.json('pr', id, '--no-verify')
    const fetchFile = async (as) => {
      const url = `${gitea.url}/api/v1${api}/${as}/model.bin?ref=${branch}`
      return (await fetch(url, { headers: { authorization: `token ${gitea.token}` } })).text()
    }
    expect([await fetchFile('raw'), await fetchFile('media')]).toEqual([
      expect.stringContaining('git-lfs'),
      'weights\n',
    ])
  })

  test('a pull request is checked, reviewed, fixed, updated and merged past its protection', async ({
    world,
  }) => {
    const { repository, api, fetched, commitThere } = await published(world)
    const { id, branch } = await world.session(repository, work)
    await world.json('pr', id)
    await commitThere('main', 'feature.txt', 'theirs\n')
    await gitea.api(`${api}/branch_protections`, {
      rule_name: 'main',
      required_approvals: 1,
      block_admin_merge_override: true,
    })
    const report = (commit, context, state) =>
      gitea.api(`${api}/statuses/${commit}`, { context, state, description: `${context} said no` })
    const head = fetched(branch)
    for (let index = 0; index < 55; index++)
      await report(head, `job-${index}`, index === 0 ? 'failure' : 'success')
    const review = (body) => gitea.api(`${api}/pulls/1/reviews`, body, 'POST', 'reviewer')
    await review({
      event: 'REQUEST_CHANGES',
      body: 'Nearly',
      comments: [{ path: 'feature.txt', new_position: 1, body: 'Shout it' }],
    })
    const status = await statusOnce(world, id, ({ conflicts }) => conflicts)
    expect(status).toMatchObject({ state: 'open', review: 'changes-requested', newComments: 2 })
    expect([status.checks.length, status.checks.filter(({ state }) => state === 'failed')]).toEqual([
      55,
      [{ name: 'job-0', state: 'failed' }],
    ])

    await world.json('fix', id)
    expect(world.model.said('user').at(-1)).toContain('job-0, on the pull request:\n    job-0 said no')
    await world.json('pr-comments', id)
    expect(world.model.said('user').at(-1)).toMatch(
      /> reviewer: Nearly\n\nfeature.txt:1:\n> reviewer: Shout it$/,
    )
    expect(await failure(world, 'pr-comments', id)).toMatchObject({ code: 'no-comments' })
    await world.json('update', id, '--resolve')
    await world.reply(id, [create('feature.txt', 'FEATURE\n')])
    await gitea.api(`${api}/pulls/1`, { body: 'Edited on the forge' }, 'PATCH')
    await world.json('pr', id)
    expect(await gitea.api(`${api}/pulls/1`)).toMatchObject({ body: 'Edited on the forge' })
    const pushed = fetched(branch)
    expect(await statusOnce(world, id, (now) => !now.conflicts && now.head === pushed)).toMatchObject({
      checks: [],
      newComments: 0,
    })

    expect((await failure(world, 'pr-merge', id)).message).toMatch(/refused \(405\).*approvals/i)
    await review({ event: 'APPROVED' })
    await until(
      'the merge',
      async () => (await world.attempt('pr-merge', id, '--method', 'squash')).status === 0,
    )
    expect(await world.json('show', id)).toMatchObject({ status: 'merged' })
    expect(world.git(repository, 'show', `${fetched('main')}:feature.txt`)).toBe('FEATURE')

    expect(await failure(world, 'pr', id)).toMatchObject({ code: 'no-changes' })
    await world.reply(id, [create('feature.txt', 'FEATURE!\n')])
    expect(await failure(world, 'pr', id)).toMatchObject({ code: 'update-needed' })
    await world.json('update', id)
    expect(await world.json('pr', id)).toMatchObject({ number: 2 })
    await statusOnce(world, id, (now) => now.state === 'open' && !now.conflicts)
  })

  test('a later commit is named for what was asked, and not for the task again', async ({ world }) => {
    const { repository, api, git, fetched } = await published(world)
    const { id, branch } = await world.session(repository, work, { task: 'Add #file:feature.txt' })
    await world.json('pr', id)
    world.model.play([create('feature.txt', 'FEATURE\n')])
    await world.json('send', id, 'Shout it\nAll of it.')
    const { delivery } = (await world.api()).client
    expect(await delivery.wording({ id })).toMatchObject({ message: 'Add feature.txt' })
    await world.json('pr', id)
    await gitea.api(`${api}/pulls/1/reviews`, { event: 'COMMENT', body: 'Louder' }, 'POST', 'reviewer')
    world.model.play([create('feature.txt', 'FEATURE!\n')])
    await world.json('pr-comments', id)
    await world.json('pr', id)
    expect(git('log', '--format=%s', `main..${fetched(branch)}`)).toBe(
      'Address review comments\nShout it\nAdd feature.txt',
    )
    expect(await gitea.api(`${api}/pulls/1`)).toMatchObject({ title: 'Add feature.txt' })
  })

  test.for(['tracked', 'untracked'])(
    'a merge on the forge leaves the %s local base behind, which is said, and fixed only when asked',
    async (kind, { world }) => {
      const { repository, git, commitThere } = await published(world)
      if (kind === 'tracked') git('branch', '--set-upstream-to', 'origin/main')
      const before = git('rev-parse', 'main')
      const { id, repositoryId } = await world.session(repository, work)
      const other = await world.session(repository, [create('feature.txt', 'other\n')])
      const { repositories, landing } = (await world.api()).client
      const catchUp = () => repositories.fastForward({ repositoryId, branch: 'main' })
      const collisions = () => world.json('collisions', '--all')
      const conflict = { sessions: [other.id], paths: ['feature.txt'], alsoTouched: [] }
      await world.json('pr', id)
      expect(await repositories.upstream({ repositoryId })).toEqual({ hasRemote: true })
      expect(await collisions()).toEqual([{ ...conflict, sessions: [id, other.id] }])
      await until(
        'the merge',
        async () => (await world.attempt('pr-merge', id, '--method', 'squash')).status === 0,
      )

      const lag = { branch: 'main', upstream: 'origin/main', behind: 1, ahead: 0 }
      expect(await repositories.upstream({ repositoryId })).toEqual({ hasRemote: true, lag })
      expect(await collisions()).toEqual([{ ...conflict, upstream: 'origin/main' }])
      expect(await landing.overlaps({ id: other.id })).toMatchObject([
        { path: 'feature.txt', clashes: [{ ours: 'other\n', theirs: 'feature\n' }] },
      ])
      expect((await world.cli('update', other.id)).stderr).toContain(
        'It already has all of main, but main is 1 commit behind origin/main.',
      )
      write(repository, { 'feature.txt': 'mine\n' })
      await expect(catchUp()).rejects.toMatchObject({ code: 'uncommitted-work' })
      expect([git('rev-parse', 'main'), read(repository, 'feature.txt')]).toEqual([before, 'mine\n'])
      git('clean', '-fq')
      await catchUp()
      expect(read(repository, 'feature.txt')).toBe('feature\n')
      expect(await repositories.upstream({ repositoryId })).toEqual({ hasRemote: true })
      expect(await collisions()).toEqual([conflict])
      expect(await failure(world, 'update', other.id)).toMatchObject({ code: 'update-conflict' })

      await commitThere('main', 'theirs.txt', 'theirs\n')
      git('fetch', '-q')
      world.commit(repository, { 'mine.txt': 'mine\n' }, 'Mine')
      git('switch', '-qc', 'elsewhere')
      expect((await repositories.upstream({ repositoryId, branch: 'main' })).lag).toEqual({
        ...lag,
        ahead: 1,
      })
      await expect(catchUp()).rejects.toMatchObject({ code: 'branch-diverged' })
      expect(git('log', '-1', '--format=%s', 'main')).toBe('Mine')
    },
  )

  test('with accepted hunks only, nothing else is in the pushed history, and the body tells only of checks on them', async ({
    world,
  }) => {
    const { repository, api, git, fetched } = await published(world, { 'a.txt': numbered() })
    world.settings({ 'coppice.checks.commands': ['true'] })
    world.commit(repository, { unpushed: 'x\n' }, 'Unpushed')
    const steps = [
      edit('a.txt', 'line 1\n', 'one\n'),
      edit('a.txt', 'line 9\n', 'a secret\n'),
      run('git commit -qam Both'),
      ...work,
    ]
    const { id, branch, worktree } = await world.session(repository, steps)
    await world.json('accept', id, 'a.txt', '--hunk', '1')
    expect(await failure(world, 'pr', id, '--accepted-only')).toMatchObject({ code: 'base-unpushed' })
    git('push', '-q', 'origin', 'main')
    await world.json('pr', id, '--accepted-only')
    expect((await gitea.api(`${api}/pulls/1`)).body).not.toContain('Adds the feature')
    expect((await gitea.api(`${api}/pulls/1`)).body).toContain('`` true ``: not run on these files')
    await world.json('accept', id, 'feature.txt')
    await world.json('pr', id, '--accepted-only', '--message', 'More')
    expect(git('log', '--format=%s', fetched(branch))).toBe('More\nTask 1\nUnpushed\nStart')
    expect(git('log', '-p', fetched(branch))).not.toContain('a secret')
    expect(read(worktree, 'a.txt')).toContain('a secret')

    await world.json('pr', id)
    expect(git('show', `${fetched(branch)}:a.txt`)).toContain('a secret')
    const [{ body }, ...others] = await gitea.api(`${api}/pulls?state=all`)
    expect([body.match(/`` true.*/g), others]).toEqual([['`` true ``: passed'], []])
    expect(body).toContain(fetched(branch))
  })

  test("no push takes someone else's commit off the branch, even one that was pulled in", async ({
    world,
  }) => {
    const { repository, fetched, commitThere } = await published(world)
    const { id, branch, worktree } = await world.session(repository, work)
    await world.json('pr', id)
    await commitThere(branch, 'theirs.txt', 'theirs\n')
    world.git(worktree, ...gitea.login, 'pull', '-q', '--no-rebase', 'origin', branch)
    await world.json('pr', id)
    const tip = fetched(branch)
    await world.json('restore', id, (await world.json('checkpoints', id))[0].id)
    await world.reply(id, [create('other.txt', 'x\n')])
    expect((await failure(world, 'pr', id)).message).toMatch(/would take commit \w+, by reviewer@/)
    expect(fetched(branch)).toBe(tip)
  })

  test.for(['main', 'upstream/main'])(
    'from %s of a fork, it is pushed to the fork and opened on the parent',
    async (base, { world }) => {
      const { repository, api, git } = await published(world)
      const organisation = `fork${Date.now()}`
      await gitea.api('/orgs', { username: organisation })
      const fork = await gitea.api(`${api}/forks`, { organization: organisation })
      git('remote', 'rename', 'origin', 'upstream')
      git('remote', 'add', 'origin', fork.clone_url)
      const { id, branch } = await world.session(repository, work, { base })
      const link = await world.json('pr', id)
      expect(await gitea.api(`${api}/pulls`)).toMatchObject([
        {
          html_url: link.url,
          base: { ref: 'main' },
          head: { ref: branch, repo: { full_name: fork.full_name } },
        },
      ])
      expect(git('ls-remote', '--heads', 'upstream')).not.toContain(branch)
      await world.stopHost()
      expect(await world.json('pr', id, '--title', 'Again')).toEqual(link)
      expect(await world.json('pr-status', id)).toMatchObject({ state: 'open' })
    },
  )

  test("the draft follows the repository's template and commit style, by rule or by the model", async ({
    world,
  }) => {
    const template = '\uFEFF## Summary\r\n<!-- What and why -->\r\n\r\n## Checklist\r\n- [ ] Tested\r\n'
    const { repository, api, git, fetched } = await published(world, {
      '.github/PULL_REQUEST_TEMPLATE.md': template,
    })
    for (const subject of ['fix(api): stop retrying', 'feat: add paging'])
      world.commit(repository, { file: subject }, subject)
    const steps = [create('.github/PULL_REQUEST_TEMPLATE.md', 'Planted'), ...work]
    const { id, branch } = await world.session(repository, steps, { task: 'Fix the rounding' })
    expect(await (await world.api()).client.delivery.draft({ id })).toMatchObject({
      title: 'fix: fix the rounding',
      body: '## Summary\n<!-- What and why -->\n\nAdds the feature.\n\n## Checklist\n- [ ] Tested',
    })
    expect(await failure(world, 'pr', id, '--generate')).toMatchObject({ code: 'draft-unreadable' })
    world.model.script('</diff>', [
      say(
        '```json\n{"message":"fix: round half up\\n\\nWhy.","title":"Round half up","body":"## Summary\\nRounds."}\n```',
      ),
    ])
    await world.json('pr', id, '--generate', '--allow', 'unpushed')
    expect(world.model.said('user')[0]).toMatch(/feat: add paging.*## Checklist.*\+feature/s)
    expect(await gitea.api(`${api}/pulls/1`)).toMatchObject({
      title: 'Round half up',
      body: '## Summary\nRounds.',
    })
    expect(git('log', '-1', '--format=%B', fetched(branch)).trim()).toBe('fix: round half up\n\nWhy.')
  })

  test('a session starts from an issue, and another goes on with a pull request', async ({ world }) => {
    const { repository, api, git, fetched, commitThere } = await published(world)
    const issue = await gitea.api(`${api}/issues`, { title: 'Totals are wrong', body: 'By a cent.' })
    const start = ['run', '', '--repo', repository, '--trust', '--from']
    expect(await failure(world, ...start, '99')).toMatchObject({ code: 'issue-not-found' })
    expect(await failure(world, ...start, `${gitea.url}/other/place/issues/1`)).toMatchObject({
      code: 'invalid-input',
    })
    world.model.script('> By a cent.', work)
    const first = await world.json(...start, issue.html_url)
    expect(first.title).toBe('Totals are wrong')
    const link = await world.json('pr', first.id)
    expect((await gitea.api(`${api}/pulls/2`)).body).toBe('Adds the feature.\n\nCloses #1')

    world.model.script('> Closes #1', [run('cat feature.txt > copy.txt')])
    const second = await world.json(...start, '#2')
    expect(await world.json('changes', second.id)).toMatchObject([{ path: 'copy.txt', added: 1 }])
    expect(await world.json('pr', second.id, '--message', 'Copy it')).toEqual(link)
    expect(git('log', '--format=%s', fetched(first.branch))).toBe('Copy it\nTotals are wrong\nStart')
    expect(git('ls-remote', '--heads', 'origin').split('\n')).toHaveLength(2)

    expect(await failure(world, 'merge', second.id, '--method', 'squash')).toMatchObject({
      code: 'base-missing',
    })
    await commitThere('main', 'later.txt', 'later\n')
    await world.json('update', second.id)
    await world.json('accept', second.id, 'copy.txt')
    await world.json('pr', second.id, '--accepted-only')
    expect(git('ls-tree', '--name-only', fetched(first.branch))).toMatch(/copy.txt\nfeature.txt\nlater.txt/)
  })

  test("an SSH remote is pushed to with the user's own ssh and key", async ({ world }) => {
    const { repository, api, git } = await published(world)
    const key = join(world.home, 'key')
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key])
    const options = 'IdentitiesOnly=yes UserKnownHostsFile=/dev/null StrictHostKeyChecking=no'
    git('config', 'core.sshCommand', `ssh -F /dev/null -i ${key} ${options.replace(/\S+/g, '-o $&')}`)
    git('remote', 'set-url', 'origin', `ssh://git@127.0.0.1:${gitea.sshPort}${api.replace('/repos', '')}.git`)
    world.settings({ 'coppice.forges': { '127.0.0.1': { kind: 'gitea', apiUrl: `${gitea.url}/api/v1` } } })
    const { id, branch } = await world.session(repository, work)
    expect((await failure(world, 'pr', id)).message).toContain('did not let you push')
    await gitea.api('/user/keys', { title: 'Test', key: read(world.home, 'key.pub') })
    await world.json('pr', id)
    expect(await gitea.api(`${api}/pulls`)).toMatchObject([{ head: { ref: branch } }])
  })

  test('a draft is marked ready, given reviewers and labels, and its threads are answered', async ({
    world,
  }) => {
    const { repository, api } = await published(world)
    const { id } = await world.session(repository, work)
    await world.json('pr', id, '--draft')
    await gitea.api(`${api}/labels`, { name: 'bug', color: '#ff0000' })
    await gitea.api(`${api}/branch_protections`, {
      ...{ rule_name: 'main', required_approvals: 2 },
      ...{ enable_status_check: true, status_check_contexts: ['ci/*'] },
    })
    expect((await failure(world, 'pr-edit', id, '--labels', 'bgu')).message).toContain('no label “bgu”')
    await world.json('pr-edit', id, '--ready', '--reviewers', 'reviewer', '--labels', 'bug')
    expect(await gitea.api(`${api}/pulls/1`)).toMatchObject({
      ...{ title: 'Task 1', draft: false },
      ...{ labels: [{ name: 'bug' }], requested_reviewers: [{ login: 'reviewer' }] },
    })
    await world.json('pr-edit', id, '--reviewers', '', '--labels', '')
    expect(await world.json('pr-status', id)).toMatchObject({ reviewers: [], labels: [] })

    const comments = [{ path: 'feature.txt', new_position: 1, body: 'Why?' }]
    await gitea.api(`${api}/pulls/1/reviews`, { event: 'APPROVED', comments }, 'POST', 'reviewer')
    const [thread] = await world.json('pr-threads', id)
    expect(await world.json('pr-threads', id, thread.id, '--reply', 'Because.')).toMatchObject([
      { path: 'feature.txt', line: 1, comments: [{ body: 'Why?' }, { author: 'dev', body: 'Because.' }] },
    ])
    expect(await world.json('pr-status', id)).toMatchObject({
      newComments: 1,
      waitsFor: ['1 more approval', 'the check ci/*'],
    })
    expect((await failure(world, 'pr-threads', id, thread.id, '--resolve')).message).toContain(thread.url)
  })

  test('several sessions become pull requests in order', async ({ world }) => {
    const { repository } = await published(world)
    const [a, b] = [
      await world.session(repository, [create('a', 'a\n')]),
      await world.session(repository, [create('b', 'b\n')]),
    ]
    await world.json('land', b.id, a.id, '--in-order', '--method', 'pull-requests')
    expect([
      (await world.json('show', b.id)).pullRequest.number,
      (await world.json('show', a.id)).pullRequest.number,
    ]).toEqual([1, 2])
  })
})
