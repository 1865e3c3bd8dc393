import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { storedDrafts } from '../support/drafts.ts'
import { numbered } from '../support/numbered.ts'
import {
  button,
  changedFile,
  choose,
  diffOf,
  diffs,
  editLine,
  enterReview,
  expectAccessible,
  expectAccessibleDialog,
  hunk,
  openCoppice,
  test,
  transcript,
  type,
  workingLine,
} from '../support/page.ts'
import { create, edit, run, say } from '../support/scripted-model.ts'
import { read, root, write } from '../support/world.ts'

const rows = (page) => page.getByRole('group', { name: 'Changed files' }).getByRole('button')

test('scopes, the tree and its filter, authors, and edits made elsewhere', async ({ page, world }) => {
  const session = await world.session(world.repository({ 'src/a.txt': numbered() }), [
    edit('src/a.txt', 'line 3\n', 'three\n'),
    create('docs/b.md', 'b\n'),
  ])
  await world.json('accept', session.id, 'docs/b.md')
  await world.reply(session.id, [edit('src/a.txt', 'line 25', 'late')])
  await openCoppice(page, world, session)
  await expect(rows(page)).toHaveText([/docs 1 file/, /b.md accepted/, /src 1 file/, /a.txt\s+\+2−2/])
  await expect(hunk(page, 'Line 3')).toContainText('Agent, turn 1')
  await expect(hunk(page, 'Line 25')).toContainText('Agent, turn 2')
  await expect(button(diffs(page), '15 hidden lines')).toBeVisible()

  await choose(page, 'Scope', 'Last turn')
  await expect(rows(page)).toHaveText([/src/, /a.txt\s+\+1−1/])
  await choose(page, 'Scope', 'Unreviewed only')
  await expect(rows(page)).toHaveText([/src/, /a.txt\s+\+2−2/])
  await choose(page, 'Scope', 'Between checkpoints')
  await choose(page, 'Second checkpoint', 'Edited src/a.txt')
  await expect(rows(page)).toHaveText([/src/, /a.txt\s+\+1−1/])
  await expect(hunk(page, 'Line 3').getByRole('button')).toHaveCount(1)
  await expectAccessible(page)

  await page.getByRole('tab', { name: 'Checkpoints' }).click()
  await button(page, '1 file: Created docs/b.md').click()
  await expect(rows(page)).toHaveText([/docs/, /b.md/])

  await choose(page, 'Scope', 'Whole session')
  write(session.worktree, { 'src/a.txt': numbered({ 3: 'three', 14: 'mine', 25: 'late' }) })
  await expect(hunk(page, 'Line 14')).toContainText(/You, turn 2\s*Accepted/)
  await page.keyboard.press('f')
  await page.keyboard.type('DOCS md')
  await expect(rows(page)).toHaveText([/docs/, /b.md/])
  await changedFile(page, 'docs').click()
  await expect(rows(page)).toHaveText([/docs 1 file \+1/])
})

test("the working side is edited and saved, survives a reload and an agent's edit, and outlasts a reject", async ({
  page,
  world,
}) => {
  const session = await world.session(world.repository({ 'a.txt': numbered({}, '\r\n') }), [
    edit('a.txt', 'line 3\n', 'three\n'),
  ])
  await openCoppice(page, world, session)
  await editLine(page, /^line.4$/)
  await page.keyboard.type(' are ours')
  await expect(page.getByText('Unsaved', { exact: true })).toBeVisible()
  await button(page, 'Discard').click()
  await expect(hunk(page, 'Line 3')).toBeVisible()
  await editLine(page, /^line.5$/)
  await page.keyboard.type(' are ours')
  await expect.poll(async () => JSON.stringify(await storedDrafts(world))).toContain('are ours')

  await page.reload()
  await world.reply(session.id, [edit('a.txt', 'line 20', 'twenty')])
  await expect(workingLine(page, /are.ours/)).toBeVisible()
  await page.keyboard.press('ControlOrMeta+s')
  await expect(hunk(page, 'Line 5')).toContainText('You')
  expect(read(session.worktree, 'a.txt')).toBe(
    numbered({ 3: 'three', 5: 'line 5 are ours', 20: 'twenty' }, '\r\n'),
  )
  await button(page, 'Reject all').click()
  await expect(page.getByText('all reviewed')).toBeVisible()
  expect(read(session.worktree, 'a.txt')).toBe(numbered({ 5: 'line 5 are ours' }, '\r\n'))
})

test('comments on a hunk and on selected lines go to the agent as one message', async ({ page, world }) => {
  const session = await world.session(world.repository({ 'a.txt': numbered() }), [
    edit('a.txt', 'line 3\n', 'three\n'),
  ])
  await openCoppice(page, world, session)
  await expect(hunk(page, 'Line 3')).toBeVisible()
  await enterReview(page)
  await page.keyboard.press('c')
  await page.keyboard.type('A rather rare name')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('note')).toContainText('Line 3 A rather rare name')

  const number = (line) => page.locator(`[data-line="${line}"] [data-number]`)
  await number('5').click()
  await number('6').click({ modifiers: ['Shift'] })
  await page.keyboard.press('c')
  await type(page, 'Comment', 'Drop <b>these</b>')
  await expect(page.getByRole('region', { name: 'Unsent comments' })).toContainText('2 comments to send')
  await expectAccessible(page)
  await button(page, 'Send').click()
  await expect(page.getByRole('note')).toHaveCount(0)
  await expect(transcript(page)).toContainText('Drop <b>these</b>')
  await world.settled(session.id)
  const [gitState, selection, comments] = world.model.said('user').at(-1).split('</attachment>\n\n')
  expect([gitState, selection]).toEqual([
    expect.stringContaining('Changed a.txt'),
    '<attachment name="a.txt:5-6">\n5\tline 5\n6\tline 6\n',
  ])
  expect(comments).toBe(
    'Review comments:\n\na.txt, line 3:\n> three\nA rather rare name\n\na.txt, lines 5–6:\n> line 5\n> line 6\nDrop <b>these</b>',
  )
})

test('after a reject above them, comments name their current lines, and one on a removal quotes what went', async ({
  page,
  world,
}) => {
  const session = await world.session(world.repository({ 'a.txt': numbered() }), [
    edit('a.txt', 'line 3\n', 'line 3\nx\ny\nz\n'),
    edit('a.txt', 'line 12\n', 'twelve\n'),
    edit('a.txt', 'line 22\nline 23\n', ''),
  ])
  await openCoppice(page, world, session)
  await button(hunk(page, 'Line 15'), 'Comment').click()
  await type(page, 'Comment', 'Use digits')
  await expect(page.getByRole('note')).toHaveCount(1)
  await button(hunk(page, '2 lines removed at line 25'), 'Comment').click()
  await type(page, 'Comment', 'Keep these')
  await expect(page.getByRole('note')).toHaveCount(2)
  await page.keyboard.press('r')
  await expect(page.getByRole('note')).toHaveText([/Line 12 Use digits/, /Removed at line 22 Keep these/])
  await expect(page.getByRole('region', { name: 'Unsent comments' })).toContainText(/a.txt:12.*a.txt:22/)
  await expectAccessible(page)
  await button(page, 'Send').click()
  await expect(transcript(page)).toContainText('Keep these')
  await world.settled(session.id)
  expect(world.model.said('user').join('\n')).toContain(
    'a.txt, line 12:\n> twelve\nUse digits\n\na.txt, removed at line 22:\n> line 22\n> line 23\nKeep these',
  )
})

test('images, binaries, links, modes, renames and deletions are each shown, and rejected from the keyboard', async ({
  page,
  world,
}) => {
  const icon = readFileSync(join(root, 'assets/icon.png'))
  const repository = world.repository({
    'a.png': icon,
    'b.bin': '\0',
    'd.sh': 'true\n',
    'old.txt': numbered(),
    'f.txt': 'f\n',
  })
  const session = await world.session(repository, [
    run(
      "printf x >> a.png; printf '\\0\\1' > b.bin; ln -s d.sh c; chmod +x d.sh; mv old.txt e.txt; rm f.txt",
    ),
  ])
  await openCoppice(page, world, session)
  await expect(page.getByRole('figure')).toHaveText([/Before \d+ × \d+/, /After \d+ × \d+/])
  await enterReview(page)
  for (const [path, name] of [
    ['d.sh', 'Made executable'],
    ['a.png', 'Whole file'],
    ['b.bin', 'Whole file'],
    ['c', 'New symbolic link'],
    ['e.txt', 'Renamed from old.txt'],
    ['f.txt', 'Deleted file'],
  ]) {
    await expect(
      button(hunk(diffOf(page, path), name).and(page.locator('[aria-current=true]')), 'Reject'),
    ).toBeEnabled()
    await page.keyboard.press('r')
  }
  await expect(page.getByRole('heading', { name: 'No changes' })).toBeVisible()
  expect(world.git(session.worktree, 'status', '--short')).toBe('')
  await page.reload()
  await expect(page.getByRole('heading', { name: 'No changes' })).toBeVisible()
  await enterReview(page)
  await page.keyboard.press('u')
  await expect(rows(page)).toHaveText([/f.txt/])
})

test('Reject all names changes of unknown author first', async ({ page, world }) => {
  const session = await world.session(world.repository(), [
    create('agent.txt', 'a\n'),
    run('sleep 600', { isBackground: true }),
  ])
  await openCoppice(page, world, session)
  write(session.worktree, { 'whose.txt': '?\n' })
  await changedFile(page, 'whose.txt').click()
  await expect(hunk(diffOf(page, 'whose.txt'), 'New file')).toContainText('Unknown author')
  await button(page, 'Reject all').click()
  await expect(page.getByRole('dialog').getByRole('listitem')).toHaveText(['whose.txt'])
  await expectAccessible(page)
  await page.keyboard.press('Enter')
  await expect(rows(page)).toHaveText([/whose.txt/])
})

test('a huge lockfile change, a 5 MB line and 2,500 new files leave input live, and diffs load on demand', async ({
  page,
  world,
}) => {
  const lines = (word) => Array.from({ length: 50_000 }, (_, index) => `${word} ${index}\n`).join('')
  const session = await world.session(
    world.repository({ 'yarn.lock': lines('old'), 'wide.js': 'x'.repeat(5_000_000) }),
    [
      run(
        'sed -i s/old/new/ yarn.lock; printf y >> wide.js; mkdir many; for n in $(seq 2500); do echo $n > many/$n.txt; done',
      ),
    ],
  )
  const asked = []
  page.on('websocket', (socket) =>
    socket.on(
      'framesent',
      ({ payload }) => /review\/diff/.test(payload) && asked.push(/"path":"([^"]+)"/.exec(payload)[1]),
    ),
  )
  await openCoppice(page, world, session)
  await expect(changedFile(page, 'many 2,500 files')).toBeVisible()
  expect(await rows(page).count()).toBeLessThan(50)
  const box = page.getByRole('textbox', { name: 'Message' })
  const open = async (name) => {
    await page.getByLabel('Filter files').fill(name)
    await box.pressSequentially('live ')
  }
  await open('yarn.lock')
  await expect(diffOf(page, 'yarn.lock')).toContainText('Generated')
  expect(asked).not.toContain('yarn.lock')
  await button(page, 'Unfold').click()
  await button(page, 'Show it by itself').click()
  await expect(hunk(page, 'Lines 1–50000')).toBeAttached()
  await open('wide.js')
  await button(page, 'Show it by itself').click()
  await expect(workingLine(page, 'xxxx')).toBeVisible()
  await expect(box).toHaveValue('live live ')
  await button(page, 'Done').click()
  await button(page, 'Reject shown').click()
  await expect(page.getByRole('heading', { name: 'No file matches' })).toBeVisible()
  await page.getByLabel('Filter files').fill('')
  await expect(hunk(page, 'New file').first()).toBeVisible()
  await button(page, 'Reject all').click()
  await expect(page.getByRole('heading', { name: 'No changes' })).toBeVisible()
  expect(asked).toEqual(expect.arrayContaining(['many/1.txt', 'yarn.lock', 'wide.js']))
  expect(new Set(asked).size).toBeLessThan(50)
  expect(existsSync(join(session.worktree, 'many'))).toBe(false)
})

test('the restore preview warns of a hand edit, and redo, resend and fork each go on from there', async ({
  page,
  world,
}) => {
  const session = await world.session(world.repository({ 'a.txt': numbered(), '.gitignore': '.env\n' }), [
    edit('a.txt', 'line 3\n', 'three\n'),
    run('git commit -qam Three; touch .env'),
    say('First answer'),
  ])
  write(session.worktree, { 'a.txt': numbered({ 3: 'three', 9: 'mine' }) })
  await openCoppice(page, world, session)
  const dialog = page.getByRole('dialog')
  await button(transcript(page), 'Restore').click()
  for (const words of [
    'This takes back your own edits to a.txt',
    'Rewrite a.txt Agent, You',
    'drops 1 commit: “Three”',
    'left alone: .env',
    'Effects outside the worktree stay',
  ])
    await expect(dialog).toContainText(words)
  await expectAccessible(page)
  await button(dialog, 'Restore').click()
  await expect(transcript(page)).not.toContainText('First answer')
  expect(read(session.worktree, 'a.txt')).toBe(numbered())
  await button(page, 'Redo').click()
  await expect(transcript(page)).toContainText('First answer')
  expect(read(session.worktree, 'a.txt')).toBe(numbered({ 3: 'three', 9: 'mine' }))

  world.model.script('Try again', [create('b.txt', 'b\n'), say('Second answer')])
  await button(transcript(page), 'Edit').click()
  await dialog.getByLabel('Message').fill('Try again')
  await button(dialog, 'Restore and send').click()
  await expect(transcript(page)).toContainText('Second answer')
  await expect(rows(page)).toHaveText([/b.txt/])

  await page.getByRole('tab', { name: 'Checkpoints' }).click()
  await expectAccessible(page)
  await button(page, 'Fork: You changed a.txt').click()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Task 1 (fork)')
  await expect(transcript(page)).toContainText(/First answer.*Forked from “Task 1”/)
  await expect(hunk(page, 'Line 9')).toContainText('You')
})

test('the file being typed in stays, whatever the agent adds or takes back, and a bulk reject keeps to the filter', async ({
  page,
  world,
}) => {
  const session = await world.session(world.repository({ 'm.txt': numbered() }), [
    edit('m.txt', 'line 3\n', 'three\n'),
  ])
  await openCoppice(page, world, session)
  await editLine(page, /^line.4$/)
  await world.reply(session.id, [create('a.txt', 'a\n'), create('z.txt', 'z\n')])
  await expect(changedFile(page, 'z.txt')).toBeVisible()
  await page.keyboard.type(' are')
  await world.reply(session.id, [run('git checkout m.txt')])
  await expect(changedFile(page, 'm.txt')).toHaveText(/m.txt unsaved\s*$/)
  await expect(button(transcript(page), /git checkout/)).toBeVisible()
  await page.keyboard.type(' rare')
  await page.keyboard.press('ControlOrMeta+s')
  await expect(hunk(page, 'Line 4')).toContainText('You')
  await page.keyboard.type(' ears')
  await page.keyboard.press('ControlOrMeta+s')
  await expect
    .poll(() => existsSync(join(session.worktree, 'm.txt')) && read(session.worktree, 'm.txt'))
    .toBe(numbered({ 4: 'line 4 are rare ears' }))

  await page.getByLabel('Filter files').fill('z.')
  await button(page, 'Reject shown').click()
  await expect(page.getByRole('heading', { name: 'No file matches' })).toBeVisible()
  expect(await world.json('changes', session.id)).toMatchObject([
    { path: 'a.txt', pendingHunks: 1 },
    { path: 'm.txt' },
  ])
})

test('redo warns of work done since the restore', async ({ page, world }) => {
  const session = await world.session(world.repository(), [create('a.txt', 'a\n')])
  await world.json('restore', session.id, (await world.json('checkpoints', session.id))[0].id)
  write(session.worktree, { 'mine.txt': 'mine\n' })
  await openCoppice(page, world, session)
  await button(page, 'Redo').click()
  await expect(page.getByRole('dialog')).toContainText('This takes back your own edits to mine.txt')
  await expectAccessibleDialog(page)
  await button(page.getByRole('dialog'), 'Redo').click()
  await expect(rows(page)).toHaveText([/a.txt/])
})

test('the click that brings the window back to the front counts', async ({ page, world }) => {
  const session = await world.session(world.repository(), [create('new.txt', 'fresh\n')])
  await openCoppice(page, world, session)
  await expect(workingLine(page, 'fresh')).toBeVisible()
  await button(page, 'Reject all').evaluate(async (element) => {
    dispatchEvent(new Event('focus'))
    await new Promise((resolve) => setTimeout(resolve))
    element.click()
  })
  await expect(page.getByRole('heading', { name: 'No changes' })).toBeVisible()
})
