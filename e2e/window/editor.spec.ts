import { expect } from '@playwright/test'
import { devServer, startDevServer } from '../support/dev-server.ts'
import {
  button,
  card,
  editLine,
  expectAccessible,
  expectAccessibleDialog,
  openCoppice,
  test,
  transcript,
  type,
  workingLine,
} from '../support/page.ts'
import { answer, CART, fenced, MAIN, typescriptSession } from '../support/projects.ts'
import { create, edit, held, run, say } from '../support/scripted-model.ts'
import { read } from '../support/world.ts'

const editorOf = (page, path) => page.getByRole('region', { name: `Editor of ${path}` })
const lines = (page) => page.locator('[data-code] .lines-content > .view-lines')
const line = (page, text) => lines(page).locator('.view-line').filter({ hasText: text })
const chat = (page) => page.getByRole('group', { name: 'Inline chat' })
const problems = (page) => page.getByRole('region', { name: 'Problems' })

async function quickOpen(page, typed, path) {
  await page.keyboard.press('Control+p')
  await page.getByRole('combobox').pressSequentially(typed)
  await page.keyboard.press('Enter')
  await expect(editorOf(page, path).getByRole('textbox', { name: `Text of ${path}` })).toBeFocused()
}

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key)
}

async function save(page, session, path, text) {
  await page.keyboard.press('Control+s')
  await expect(button(page, 'Save')).toBeHidden()
  await expect.poll(() => read(session.worktree, path)).toBe(text)
}

async function smartAction(page, name) {
  await button(page, 'Smart actions').click()
  await page.getByRole('menuitem', { name }).click()
}

test("files are opened from anywhere and edited, and the agent's changes merge with unsaved ones", async ({
  page,
  world,
}) => {
  const repository = world.repository({
    'docs/notes.txt': 'one\ntwo\nthree\nfour\n',
    'src/app.js': 'start()\nstop()\n',
  })
  const session = await world.session(repository, [
    edit('src/app.js', 'start', 'begin'),
    run('grep -Hn three docs/notes.txt'),
    say('See `app.js:2`, [the notes](docs/notes.txt) and `nothing.js`.'),
  ])
  const { id } = session
  await openCoppice(page, world, session)
  await button(transcript(page), 'app.js:2').click()
  await expect(editorOf(page, 'src/app.js').getByRole('textbox')).toBeFocused()
  await page.keyboard.type('// ')
  await save(page, session, 'src/app.js', 'begin()\n// stop()\n')
  await expect(button(transcript(page), 'nothing.js')).toHaveCount(0)
  await button(transcript(page), /grep -Hn/).click()
  for (const [link, path] of [
    ['the notes', 'docs/notes.txt'],
    ['Open the file', 'src/app.js'],
    ['docs/notes.txt:3', 'docs/notes.txt'],
  ]) {
    await button(transcript(page), link).click()
    await expect(editorOf(page, path)).toBeVisible()
  }

  await world.reply(id, [edit('docs/notes.txt', 'one', 'ONE')])
  await expect(lines(page)).toContainText('ONE')
  await expect(button(page, 'Save')).toBeHidden()
  await press(page, 'End')
  await page.keyboard.type(' by me')
  await world.reply(id, [edit('docs/notes.txt', 'two', 'TWO')])
  await expect(lines(page)).toContainText('TWO')
  await expect(line(page, 'three by me')).toBeVisible()
  await page.reload()
  await page.getByRole('tab', { name: 'Files' }).click()
  await expect(line(page, 'three by me')).toBeVisible()
  await world.reply(id, [edit('docs/notes.txt', 'three', 'THREE')])
  await expect(editorOf(page, 'docs/notes.txt')).toContainText('Both versions are between the markers')
  await expectAccessible(page)
  await button(page, 'Close notes.txt').click()
  await button(page, 'Undo').click()
  await expect(line(page, /THREE/)).toBeVisible()
  await press(page, 'Control+s')
  await expect(page.getByText('still has both versions between markers')).toBeVisible()
  expect(read(session.worktree, 'docs/notes.txt')).toBe('ONE\nTWO\nTHREE\nfour\n')
  await button(page, 'Dismiss').click()
  await line(page, /<{7}\sYour\sedit/).click()
  await press(page, 'End', 'Shift+Home', 'Delete', 'Delete')
  await press(page, 'Control+s')
  await expect(page.getByText('still has both versions between markers')).toBeVisible()
  await press(page, 'ArrowDown', 'Shift+ArrowDown', 'Shift+ArrowDown', 'Shift+ArrowDown', 'Delete')
  await save(page, session, 'docs/notes.txt', 'ONE\nTWO\nthree by me\nfour\n')

  await button(page.getByRole('group', { name: 'Worktree' }), 'app.js').click()
  await expect(editorOf(page, 'src/app.js')).toBeVisible()
  await press(page, 'Control+Shift+F')
  await expect(page.getByLabel('Search in files')).toBeFocused()
  await page.keyboard.type('four')
  await button(page.getByRole('group', { name: 'Search results' }), /four/).click()
  await expect(editorOf(page, 'docs/notes.txt')).toBeVisible()
  await expectAccessible(page)
  await quickOpen(page, 'lib/new.txt', 'lib/new.txt')
  await page.keyboard.type('fresh')
  await save(page, session, 'lib/new.txt', 'fresh')
  await world.json('reject', id)
  expect(read(session.worktree, 'src/app.js')).toBe('start()\n// stop()\n')
})

test('a language server gives squiggles, hover, definitions and context, and smart actions use them', async ({
  page,
  world,
}) => {
  const session = await typescriptSession(world)
  await world.reply(session.id, [edit('src/main.ts', '[1, 2]', "'12'")])
  await openCoppice(page, world, session)
  await expect(transcript(page)).toContainText('1 new error')
  await editLine(page, /'12'/)
  await expect(page.locator('.editor.modified .squiggly-error')).toBeVisible({ timeout: 90_000 })
  await page.getByRole('tab', { name: 'Files' }).click()
  await button(problems(page), /^error Argument of type 'string'/).click()
  await expect(page.locator('[data-code] .squiggly-error')).toBeVisible()
  await expect(button(page, 'Context: Problems in src/main.ts')).toBeVisible()
  await quickOpen(page, 'main:1', 'src/main.ts')
  await line(page, 'import').hover({ position: { x: 80, y: 8 } })
  await expect(page.locator('.monaco-hover').filter({ hasText: 'The sum of the prices.' })).toBeVisible()
  await expectAccessible(page)
  world.model.script('Why?', [say('Because.')])
  await type(page, 'Message', 'Why?')
  await expect(transcript(page)).toContainText('Because.')
  expect(world.model.said('user').at(-1)).toContain("src/main.ts:3:26 error: Argument of type 'string'")

  answer(world, 'request', fenced(MAIN.trimEnd()))
  await button(problems(page), /^Fix:/).click()
  await button(chat(page), 'Accept').click()
  expect(world.model.heard()).toContain('typescript 2345')
  await expect(problems(page)).toContainText('None found')
  await save(page, session, 'src/main.ts', MAIN)

  await line(page, 'import').click({ position: { x: 80, y: 8 } })
  await press(page, 'F12')
  await expect(editorOf(page, 'src/cart.ts')).toBeVisible()
  answer(world, 'selection', say('It **adds** them.'))
  await smartAction(page, 'Explain')
  await expect(chat(page)).toContainText('It adds them.')
  await expectAccessible(page)
  await press(page, 'Escape')
  await expect(chat(page)).toBeHidden()
  const documented = CART.replace('prices. */', 'prices, or 0. */')
  answer(world, 'request', fenced(documented.trimEnd()))
  await smartAction(page, 'Write docs')
  await button(chat(page), 'Accept').click()
  await save(page, session, 'src/cart.ts', documented)
  answer(world, 'selection', say(`src/cart.test.ts\n${fenced('export {}').content}`))
  await smartAction(page, 'Write tests')
  await expect(editorOf(page, 'src/cart.test.ts')).toContainText('Saving creates it')
  await expect(line(page, 'export {}')).toBeVisible()
  await save(page, session, 'src/cart.test.ts', 'export {}\n')
})

test('in Changes, inline chat streams a diff to accept or discard, and a model reviews and describes', async ({
  page,
  world,
}) => {
  const session = await world.session(world.repository(), [
    create('a.js', 'const a = 1\nconst b = 2\nconst c = 3\n'),
  ])
  await openCoppice(page, world, session)
  const ask = async (instruction) => {
    await editLine(page, /const.b/)
    await press(page, 'Home', 'Shift+ArrowDown', 'Shift+End', 'Control+i')
    await expect(page.getByLabel('Describe the change')).toBeFocused()
    await type(page, 'Describe the change', instruction)
  }
  answer(world, 'request', { error: { message: 'Overloaded' }, status: 500 })
  await ask('Use let')
  await expect(chat(page).getByRole('alert')).toBeVisible()
  const slow = held(fenced('let b = 2\nconst c = 3'))
  answer(world, 'request', slow)
  await button(chat(page), 'Try again').click()
  await expect(chat(page)).toContainText('Writing')
  slow.release()
  await expect(page.locator('.proposal-added')).toHaveText(/let\sb\s=\s2/)
  await expect(page.locator('.proposal-removed')).toHaveCount(1)
  expect(world.model.heard()).toContain('<selection>\\nconst b = 2\\nconst c = 3\\n</selection>')
  await expect(button(chat(page), 'Accept')).toBeEnabled()
  await expectAccessible(page)
  await button(chat(page), 'Discard').click()
  await expect(page.locator('.proposal-added')).toHaveCount(0)
  await expect(button(page, 'Save')).toBeHidden()

  await ask('Use let')
  await expect(button(chat(page), 'Accept')).toBeEnabled()
  await world.reply(session.id, [edit('a.js', 'const a', '// Above\nconst a')])
  await expect(workingLine(page, 'Above')).toBeVisible()
  await press(page, 'Control+Enter')
  await save(page, session, 'a.js', '// Above\nconst a = 1\nlet b = 2\nconst c = 3\n')

  answer(
    world,
    'changes',
    say(JSON.stringify({ findings: [{ path: 'a.js', line: 4, text: 'c is never used.' }] })),
  )
  await button(page, 'More on the changes').click()
  await page.getByRole('menuitem', { name: 'Review the changes' }).click()
  await expect(page.getByRole('note')).toContainText('Line 4, by the model c is never used.')
  await expectAccessible(page)
  answer(world, 'diff', say(JSON.stringify({ message: 'Add three constants', title: 'Add', body: '' })))
  await button(page, 'More on the changes').click()
  await page.getByRole('menuitem', { name: 'Generate a commit message' }).click()
  await expect(button(page, 'Use it to merge…')).toBeEnabled()
  await expectAccessible(page)
  await button(page, 'Use it to merge…').click()
  await expect(page.getByRole('textbox', { name: 'Commit message' })).toHaveValue('Add three constants')
})

test('suggestions are accepted with Tab, and typing goes on while the model hangs or fails', async ({
  page,
  world,
}) => {
  const text = 'let count = 0\n\n\nshow(count)\n'
  const session = await world.session(world.repository({ 'a.js': text, '.env': 'KEY=1\n' }), [])
  await openCoppice(page, world, session)
  await quickOpen(page, 'a.js', 'a.js')
  const chooseModel = async (kind) => {
    await button(page, /^Suggestions:/).click()
    await button(page.getByRole('region', { name: kind }), /^Model:/).click()
    await page.getByRole('combobox').fill('fast')
    await page.getByRole('option', { name: 'fast' }).click()
    await expect(button(page.getByRole('region', { name: kind }), 'Model: fast')).toBeVisible()
    await expectAccessible(page)
    await button(page, 'Done').click()
  }
  await expect(button(page, 'Suggestions: off')).toBeVisible()
  await chooseModel('Inline suggestions')
  const hanging = held(fenced('never'))
  answer(world, 'code', hanging)
  await quickOpen(page, 'a.js:2', 'a.js')
  await page.keyboard.type('let ')
  await hanging.reached
  answer(world, 'code', { error: { message: 'Down' }, status: 500 })
  await page.keyboard.type('step')
  await expect(line(page, 'let step')).toBeVisible()
  await expect(button(page, 'Suggestions: failing')).toBeVisible()
  answer(world, 'code', fenced('= 1'))
  await page.keyboard.type(' ')
  await expect(page.locator('.ghost-text-decoration').first()).toBeVisible()
  await expectAccessible(page)
  answer(world, 'code', fenced(''))
  await press(page, 'Tab')
  await save(page, session, 'a.js', 'let count = 0\nlet step = 1\n\nshow(count)\n')

  await chooseModel('Next edit suggestions')
  answer(world, 'file', say(JSON.stringify({ line: 4, before: 'show(count)', after: 'show(counter)' })))
  await quickOpen(page, 'a.js:1', 'a.js')
  await press(page, 'End', ...Array(4).fill('ArrowLeft'))
  await page.keyboard.type('er')
  await expect(page.getByText('Tab goes to an edit on line 4')).toBeVisible()
  expect(world.model.raw()).toContain('+let counter = 0')
  await expectAccessible(page)
  await press(page, 'Tab')
  await expect(page.getByText('Tab accepts the edit')).toBeVisible()
  await press(page, 'Tab')
  await save(page, session, 'a.js', 'let counter = 0\nlet step = 1\n\nshow(counter)\n')

  await quickOpen(page, '.env', '.env')
  await page.keyboard.type('SECRET')
  await expect(button(page, 'Suggestions: not for this file')).toBeVisible()
  expect(world.model.raw()).not.toContain('SECRET')
})

test('the Enter that goes to a line of the open file is not typed there', async ({ page, world }) => {
  const session = await world.session(world.repository({ 'a.js': 'one\ntwo\n' }), [])
  await openCoppice(page, world, session)
  await quickOpen(page, 'a.js', 'a.js')
  await page.keyboard.press('Control+p')
  // In one task of the page, so that the list is still loading when Enter comes.
  const isLeftToType = await page.getByRole('combobox').evaluate(async (box) => {
    document.execCommand('insertText', false, 'a.js:2')
    await Promise.resolve()
    return box.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true, cancelable: true }))
  })
  expect(isLeftToType).toBe(false)
  await expect(page.getByRole('textbox', { name: 'Text of a.js' })).toBeFocused()
  await page.keyboard.type('2 ')
  await save(page, session, 'a.js', 'one\n2 two\n')
})

test('a card opens the server that runs in its sandbox, for as long as it runs', async ({
  page,
  context,
  world,
}) => {
  const session = await world.session(
    world.repository(devServer({ '/': '<h1>My shop</h1>' })),
    startDevServer,
  )
  await openCoppice(page, world)
  await expect(button(card(page, session.title), 'Preview')).toBeVisible()
  await expectAccessible(page)
  await button(card(page, session.title), 'Preview').click()
  const preview = page.getByTitle('Preview', { exact: true }).contentFrame()
  await expect(preview.getByRole('heading')).toHaveText('My shop')
  expect(await preview.locator('body').evaluate(() => location.hostname)).not.toBe(
    new URL(page.url()).hostname,
  )
  const opening = context.waitForEvent('page')
  await button(page, 'Open in the browser').click()
  await expect((await opening).getByRole('heading')).toHaveText('My shop')
  await (await opening).close()
  await world.json('stop', session.id)
  await expect(button(page, 'Preview')).toBeHidden()
})

test('the keys stay with the text, and undo takes back only what was typed', async ({ page, world }) => {
  const session = await world.session(world.repository({ 'docs/a.txt': 'one\ntwo\n', 'b.txt': '' }), [])
  await openCoppice(page, world, session)
  const text = page.getByRole('textbox', { name: 'Text of docs/a.txt' })
  for (const pasted of ['./docs/a.txt', `${session.worktree}/docs/a.txt:2:3`]) {
    await press(page, 'Control+p')
    await expect(page.getByRole('option', { name: 'b.txt' })).toBeVisible()
    await page.getByRole('combobox').fill(pasted)
    await expect(page.getByRole('option', { name: 'b.txt' })).toBeHidden()
    await expect(page.getByRole('option', { selected: true })).toContainText('a.txt')
    await press(page, 'Enter')
    await expect(text).toBeFocused()
  }
  for (const keys of ['Control+p', 'Control+k']) {
    await press(page, keys)
    await expect(page.getByRole('combobox')).toBeFocused()
    await press(page, 'Escape')
    await expect(text).toBeFocused()
  }
  await press(page, 'Shift+ArrowLeft')
  await expect(page.locator('.selected-text').first()).toBeVisible()
  await press(page, 'Escape')
  await page.keyboard.type('br')
  await world.reply(session.id, [edit('docs/a.txt', 'one', 'ONE')])
  await expect(line(page, /ONE/)).toBeVisible()
  await press(page, 'Control+z', 'Control+z')
  await expect(lines(page)).toHaveText('ONEtwo')
  await press(page, 'Control+Shift+z')
  await save(page, session, 'docs/a.txt', 'ONE\ntbrwo\n')

  await quickOpen(page, 'Makefile', 'Makefile')
  await page.keyboard.type('all:')
  await page.reload()
  await page.getByRole('tab', { name: 'Files' }).click()
  await expect(line(page, 'all:')).toBeVisible()
})

test('inline chat shows all that it would change and changes no other lines, and a file has one edit', async ({
  page,
  world,
}) => {
  const filler = Array.from({ length: 20 }, (_, index) => `step${index}()\n`).join('')
  const repository = world.repository({ 'a.js': `first()\nsame()\nmiddle()\nsame()\n${filler}` })
  const session = await world.session(repository, [edit('a.js', 'first', 'begin')])
  await openCoppice(page, world, session)
  const ask = async (step) => {
    answer(world, 'request', step)
    await type(page, 'Describe the change', 'Do it')
  }
  await editLine(page, 'begin')
  await expect(workingLine(page, 'step10')).toBeHidden()
  await press(page, 'Control+a', 'Control+i')
  await ask(say('That is fine as it is.'))
  await expect(chat(page)).toContainText('That is fine as it is.')
  await expect(button(chat(page), 'Accept')).toBeHidden()
  await ask(fenced(read(session.worktree, 'a.js').replace('step10', 'leap').trimEnd()))
  await expect(page.locator('.proposal-added')).toBeInViewport()
  await expect(workingLine(page, 'step10')).toBeVisible()
  await expectAccessible(page)
  await workingLine(page, 'middle').click()
  await expect(button(chat(page), 'Accept')).toBeEnabled()
  await press(page, 'Control+Enter')
  await expect(button(page, 'Save')).toBeVisible()

  await press(page, 'Control+p')
  await expectAccessibleDialog(page)
  await page.getByRole('option', { name: 'a.js' }).click()
  await button(page, 'Save it and go on here').click()
  await expect(line(page, 'leap')).toBeVisible()
  await quickOpen(page, 'a.js:4', 'a.js')
  await press(page, 'Control+i')
  await ask(fenced('other()'))
  await expect(button(chat(page), 'Accept')).toBeEnabled()
  await world.reply(session.id, [edit('a.js', 'middle()\nsame', 'middle()\nchanged')])
  await expect(chat(page)).toContainText('These lines have changed')
  await expect(button(chat(page), 'Accept')).toBeHidden()
  await line(page, 'begin').click()
  await press(page, 'Escape')
  await expect(chat(page)).toBeHidden()
  await expect(page.getByRole('textbox', { name: 'Text of a.js' })).toBeFocused()
})

test('a merge names the unsaved edits that it would leave out, and saves them when asked', async ({
  page,
  world,
}) => {
  const repository = world.repository()
  await openCoppice(page, world, await world.session(repository, [create('notes.txt', 'wrong\n')]))
  await quickOpen(page, 'notes', 'notes.txt')
  await page.keyboard.type('not ')
  await expect(page.getByRole('tab', { name: 'Files with unsaved edits' })).toBeVisible()
  await page.getByRole('tab', { name: 'Checks' }).click()
  await button(page, 'Merge…').click()
  const dialog = page.getByRole('dialog')
  await expect(dialog).toContainText('Leaves out your unsaved edits in notes.txt')
  await expectAccessibleDialog(page)
  await button(dialog, 'Save them').click()
  await expect(dialog).not.toContainText('unsaved')
  await button(dialog, 'Merge').click()
  await expect(dialog).toBeHidden()
  expect(read(repository, 'notes.txt')).toBe('not wrong\n')
})

for (const tab of ['Files', 'Changes'])
  test(`in ${tab}, a save whose answer was lost does not clash with what is typed next`, async ({
    page,
    world,
  }) => {
    let losesAnswers = false
    const sockets = []
    await page.routeWebSocket(/./, (socket) => {
      sockets.push(socket)
      socket.connectToServer().onMessage((message) => losesAnswers || socket.send(message))
    })
    const session = await world.session(world.repository({ 'a.txt': 'top\nbottom\n' }), [
      edit('a.txt', 'top', 'first'),
    ])
    await openCoppice(page, world, session)
    if (tab === 'Files') await quickOpen(page, 'a.txt:2', 'a.txt')
    else await editLine(page, 'bottom')
    await press(page, 'End', 'Enter')
    await page.keyboard.type('one')
    losesAnswers = true
    await page.keyboard.press('Control+s')
    await expect.poll(() => read(session.worktree, 'a.txt')).toBe('first\nbottom\none\n')
    await page.keyboard.type(' two')
    for (const socket of sockets.splice(0)) await socket.close()
    losesAnswers = false
    await expect(page.getByText('The connection to the Coppice host was lost').first()).toBeVisible()
    await world.json('rename', session.id, 'Back again')
    await expect(page.getByRole('heading', { level: 1, name: 'Back again' })).toBeVisible()
    await save(page, session, 'a.txt', 'first\nbottom\none two\n')
  })
