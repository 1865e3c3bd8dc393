import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect } from '@playwright/test'
import { storedDrafts } from '../support/drafts.ts'
import { serversFile, stdio, trusted, V2 } from '../support/mcp.ts'
import { numbered } from '../support/numbered.ts'
import {
  button,
  changedFile,
  editLine,
  expectAccessible,
  goTo,
  hunk,
  openCoppice,
  openSession,
  runCommand,
  test,
  type,
  workingLine,
} from '../support/page.ts'
import { answer, fenced } from '../support/projects.ts'
import { PIXEL } from '../support/puppet.ts'
import { create, edit, remember } from '../support/scripted-model.ts'
import { read } from '../support/world.ts'

const textbox = (page, name) => page.getByRole('textbox', { name, exact: true })
const tab = (page, name) => page.getByRole('tab', { name }).click()
const fileLine = (page, text) =>
  page.locator('[data-code] .lines-content > .view-lines .view-line').filter({ hasText: text })
const allDrafts = async (world) => JSON.stringify(await storedDrafts(world))

const editedSession = (world) =>
  world.session(world.repository({ 'a.txt': numbered(), 'b.txt': 'one\ntwo\n' }), [
    edit('a.txt', 'line 3\n', 'three\n'),
  ])

async function openInFiles(page, path) {
  await page.keyboard.press('Control+p')
  await page.getByRole('combobox').pressSequentially(path)
  await page.keyboard.press('Enter')
  await expect(textbox(page, `Text of ${path}`)).toBeFocused()
}

async function typeAfter(line, text) {
  await line.click()
  await line.page().keyboard.press('End')
  await line.page().keyboard.type(text)
}

/** A new host has a new address. */
async function restart(page, world, session, whileStopped = () => {}) {
  await page.goto('about:blank')
  await world.stopHost()
  whileStopped()
  await openCoppice(page, world, session)
}

test('unsaved edits outlast an archive', async ({ page, world }) => {
  const session = await editedSession(world)
  await openCoppice(page, world, session)
  await openInFiles(page, 'b.txt')
  await typeAfter(fileLine(page, 'two'), ' in Files')
  await tab(page, 'Changes')
  await editLine(page, /^line.4$/)
  await page.keyboard.type(' in Changes')
  await world.json('archive', session.id)
  await expect(page.getByText('Unsaved', { exact: true })).toBeHidden()
  await button(page, 'Unarchive').click()
  await typeAfter(workingLine(page, /in.Changes/), ' too')
  await page.keyboard.press('Control+s')
  await expect
    .poll(() => read(session.worktree, 'a.txt'))
    .toBe(numbered({ 3: 'three', 4: 'line 4 in Changes too' }))
  await tab(page, 'Files')
  await button(page, 'Save').click()
  await expect.poll(() => read(session.worktree, 'b.txt')).toBe('one\ntwo in Files\n')
})

test('two windows write one message and one file together', async ({ page, context, world }) => {
  const session = await editedSession(world)
  const other = await context.newPage()
  for (const one of [page, other]) await openCoppice(one, world, session)
  await textbox(page, 'Message').fill('From here')
  await expect(textbox(other, 'Message')).toHaveValue('From here')
  await typeAfter(textbox(other, 'Message'), ' and there')
  await expect(textbox(page, 'Message')).toHaveValue('From here and there')

  await editLine(page, /^line.4$/)
  await page.keyboard.type(' here')
  await typeAfter(workingLine(other, /4.here/), ' there')
  await expect(workingLine(page, /4.here.there/)).toBeVisible()
  await button(page, 'Save').click()
  await expect(other.getByText('1 of 2 hunks reviewed')).toBeVisible()
  await expect(button(other, 'Save')).toBeHidden()

  for (const one of [page, other]) await openInFiles(one, 'b.txt')
  await typeAfter(fileLine(page, 'one'), ' here')
  await expect(fileLine(other, /one.here/)).toBeVisible()
  await typeAfter(fileLine(other, 'two'), ' there')
  await tab(other, 'Checks')
  await expect(fileLine(page, /two.there/)).toBeVisible()
  await button(page, 'Save').click()
  await expect.poll(() => read(session.worktree, 'b.txt')).toBe('one here\ntwo there\n')
  await tab(other, 'Files')
  await expect(fileLine(other, /two.there/)).toBeVisible()
  await expect.poll(() => storedDrafts(world)).toEqual({ [`session.${session.id}`]: 'From here and there' })
})

test('text typed while the host is out of reach outlasts the window, and joins what another wrote', async ({
  page,
  world,
}) => {
  let isCut = false
  const sockets = []
  await page.routeWebSocket(/./, (socket) =>
    isCut ? socket.close() : void sockets.push(socket.connectToServer()),
  )
  const session = await editedSession(world)
  await openCoppice(page, world, session)
  isCut = true
  for (const socket of sockets) await socket.close()
  await textbox(page, 'Message').fill('Typed alone')
  const { client } = await world.api()
  await client.drafts.sync({ key: `session.${session.id}`, version: '', value: 'Typed elsewhere' })
  await page.goto('about:blank')
  isCut = false
  await openCoppice(page, world, session)
  await expect(textbox(page, 'Message')).toHaveValue('Typed elsewhere\nTyped alone')
})

test('a message that is typed on after an answer was lost does not come back twice', async ({
  page,
  world,
}) => {
  let link = 'whole'
  const sockets = []
  await page.routeWebSocket(/./, (socket) => {
    if (link === 'cut') return socket.close()
    sockets.push(socket)
    socket.connectToServer().onMessage((message) => link === 'whole' && socket.send(message))
  })
  const session = await editedSession(world)
  const { client } = await world.api()
  const stored = async () => (await client.drafts.sync({ key: `session.${session.id}`, version: '' })).newer
  await openCoppice(page, world, session)
  link = 'one way'
  await textbox(page, 'Message').fill('One')
  await expect.poll(stored).toBe('One')
  await textbox(page, 'Message').fill('One two')
  link = 'cut'
  for (const socket of sockets) await socket.close()
  await expect(page.getByText('Not connected')).toBeVisible()
  link = 'whole'
  await expect.poll(stored).toBe('One two')
  await expect(textbox(page, 'Message')).toHaveValue('One two')
})

test('a plan, a memory file, settings, a form and an image outlast Escape and a restart', async ({
  page,
  world,
}) => {
  const session = await world.session(world.repository(), [
    remember('/memories/session/plan.md', 'One\nTwo\n'),
    remember('/memories/style.md', 'Short names'),
  ])
  const plan = { path: '/memories/session/plan.md', sessionId: session.id }
  const forms = [
    ['Text', 'One\nTwo, politely\n', () => button(page.getByRole('log'), plan.path).click()],
    ['Text', 'Long names', () => button(page.getByRole('log'), '/memories/style.md').click()],
    ['settings.json', '{ "half', () => runCommand(page, 'Edit settings.json')],
    [
      'Task',
      'Every night',
      () =>
        goTo(page, 'Automations').then(() =>
          button(page, /New automation/)
            .first()
            .click(),
        ),
    ],
  ]
  await openCoppice(page, world, session)
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'dot.png', mimeType: PIXEL.mimeType, buffer: Buffer.from(PIXEL.data, 'base64') })
  for (const [label, text, open] of forms) {
    await open()
    await expect(textbox(page, label)).toHaveValue(label === 'Task' ? '' : /./)
    await textbox(page, label).fill(text)
    await page.keyboard.press('Escape')
  }
  await expect.poll(() => allDrafts(world)).toContain('Every night')

  await restart(page, world, session)
  await expect(page.getByRole('img', { name: 'Attachment 1' })).toBeVisible()
  for (const [label, text, open] of forms) {
    await open()
    await expect(textbox(page, label)).toHaveValue(text)
    await button(page, 'Keep for later').click()
  }
  await button(page, /New automation/)
    .first()
    .click()
  await button(page, 'Discard').click()
  await expect.poll(() => allDrafts(world)).not.toContain('Every night')
  await button(page, 'Undo').click()
  await expect(textbox(page, 'Task')).toHaveValue('Every night')
  await expectAccessible(page)
  await page.keyboard.press('Escape')

  const { client } = await world.api()
  await client.memory.write({ ...plan, expected: 'One\nTwo\n', text: 'Zero\nOne\nTwo, quickly\n' })
  await goTo(page, session.title)
  await button(page.getByRole('log'), plan.path).click()
  await expect(textbox(page, 'Text')).toHaveValue(/^Zero\nOne\n<+ Your edit\nTwo, politely\n=+\nTwo, quickly/)
  await button(page, 'Save').click()
  await expect(page.getByRole('alert')).toContainText('still between markers')
  await expectAccessible(page)
  await textbox(page, 'Text').fill('Both')
  await button(page, 'Save').click()
  await expect.poll(() => client.memory.read(plan)).toBe('Both')
  await expect.poll(() => allDrafts(world)).not.toContain('plan.md')
})

test('one-line forms outlast Escape and a reload, and are empty once they are sent', async ({
  page,
  world,
}) => {
  const session = await world.session(world.repository(), [])
  const other = world.repository(undefined, 'other')
  const forms = [
    ['Add a machine', 'SSH name', 'devbox'],
    ['Add a repository', 'Folder', other],
  ]
  await openCoppice(page, world, session)
  for (const [command, label, text] of forms) {
    await runCommand(page, command)
    await textbox(page, label).fill(text)
    await page.keyboard.press('Escape')
  }
  await expect.poll(() => allDrafts(world)).toContain(other)
  await page.reload()
  await openSession(page, session.title)
  for (const [command, label, text] of forms) {
    await runCommand(page, command)
    await expect(textbox(page, label)).toHaveValue(text)
    await page.keyboard.press(text === other ? 'Enter' : 'Escape')
  }
  await expect.poll(() => allDrafts(world)).not.toContain(other)
})

test("a server's half-filled form is kept, and its secrets never are", async ({ page, world }) => {
  const inputs = [
    { id: 'region', type: 'promptString', description: 'Region' },
    { id: 'word', type: 'promptString', description: 'Magic word', password: true },
    { id: 'apiKey', type: 'promptString', description: 'From the dashboard' },
  ]
  const env = Object.fromEntries(inputs.map(({ id }) => [id, `\${input:${id}}`]))
  await trusted(world, world.repository(serversFile({ v2: stdio(V2, { env }) }, { inputs })))
  await openCoppice(page, world)
  await goTo(page, 'Customize')
  await button(page, 'Start').click()
  await button(page, 'Trust and start').click()
  await page.getByLabel('Magic word').fill('dummy-word')
  await page.getByLabel('From the dashboard').fill('dummy-key')
  await page.getByLabel(/^Region/).fill('north')
  await expect.poll(() => allDrafts(world)).toContain('north')
  expect(await allDrafts(world)).not.toContain('dummy')
  await page.reload()
  await button(page, 'Start').click()
  await expect(page.getByLabel(/^Region/)).toHaveValue('north')
  await expect(page.getByLabel('Magic word')).toHaveValue('')
  await button(page, 'Decline').click()
  await expect.poll(() => storedDrafts(world)).toEqual({})
})

test('an inline chat proposal outlasts another tab, Escape and a reload', async ({ page, world }) => {
  const session = await editedSession(world)
  const chat = page.getByRole('group', { name: 'Inline chat' })
  await openCoppice(page, world, session)
  await expect(hunk(page, 'Line 3')).toBeVisible()
  await page.keyboard.press('Control+i')
  answer(world, 'request', fenced('THREE'))
  await type(page, 'Describe the change', 'Shout')
  await expect(button(chat, 'Accept')).toBeEnabled()
  await page.keyboard.type('And more')
  await tab(page, 'Checks')
  await tab(page, 'Changes')
  await expect(page.locator('.proposal-added')).toHaveText('THREE')
  await textbox(page, 'Describe the change').press('Escape')
  await expect(chat).toBeHidden()
  await page.reload()
  await button(page, 'Show the proposal').click()
  await expect(textbox(page, 'Describe the change')).toHaveValue('And more')
  await expect(textbox(page, 'Describe the change')).toBeFocused()
  await expectAccessible(page)
  await button(chat, 'Accept').click()
  await button(page, 'Save').click()
  await expect(page.getByText('Saved a.txt')).toBeVisible()
  expect(read(session.worktree, 'a.txt')).toBe(numbered({ 3: 'THREE' }))
})

test('a half-written comment stays with its file and its lines', async ({ page, world }) => {
  const session = await world.session(world.repository(), [create('a.txt', 'a\n'), create('b.txt', 'b\n')])
  await openCoppice(page, world, session)
  await button(hunk(page, 'New file').first(), 'Comment').click()
  await page.keyboard.type('About a')
  await page.keyboard.press('Escape')
  await changedFile(page, 'b.txt').click()
  await expect(workingLine(page, 'b')).toBeVisible()
  await page.keyboard.press('c')
  await page.keyboard.type('About b')
  await expect(textbox(page, 'Comment')).toHaveValue('About b')
  await expectAccessible(page)
  await page.keyboard.press('Enter')
  await button(page, /Unfinished comment on a.txt/).click()
  await textbox(page, 'Comment').press('Enter')
  await expect(page.getByRole('region', { name: 'Unsent comments' }).getByRole('listitem')).toHaveText([
    /b.txt.* About b/,
    /a.txt.* About a/,
  ])
})

test('drafts that the first release stored still open', async ({ page, world }) => {
  const session = await editedSession(world)
  const { id } = session
  const { client } = await world.api()
  const { version } = (await client.review.diff({ id, scope: 'session', path: 'a.txt' })).content
  const base = await client.files.read({ id, path: 'b.txt' })
  const rows = {
    [`draft.session.${id}`]: 'An old message',
    [`draft.edit.${id}.a.txt`]: JSON.stringify({ version, text: numbered({ 3: 'old edit' }) }),
    [`draft.file.${id}.b.txt`]: JSON.stringify({ base, text: 'old file\n' }),
    [`draft.comment.${id}`]: JSON.stringify({
      id,
      path: 'a.txt',
      lines: { start: 3, count: 1 },
      quote: 'three',
      text: 'An old comment',
    }),
  }
  await restart(page, world, session, () => {
    const database = new DatabaseSync(join(world.data, 'coppice.db'))
    for (const row of Object.entries(rows))
      database.prepare('INSERT INTO preferences VALUES (?, ?)').run(...row)
    database.close()
  })
  await expect(textbox(page, 'Message')).toHaveValue('An old message')
  await expect(textbox(page, 'Comment')).toHaveValue('An old comment')
  await expect(workingLine(page, /old.edit/)).toBeVisible()
  await tab(page, 'Files')
  await expect(fileLine(page, /old.file/)).toBeVisible()
})
