import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, rmSync, truncateSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import { labelOf } from '#shared/attachments.ts'
import { writeNodeScript } from '../../electron/host/base/own-node.ts'
import { damagePagesWith, databaseOf } from '../support/database.ts'
import { tryInstalledApp } from '../support/installed-app.ts'
import { findRuntime, launchApp, NO_RUNTIME, packageApp, startDisplay } from '../support/packaged-app.ts'
import {
  button,
  expectAccessible,
  openCoppice,
  openSession,
  runCommand,
  seriousViolations,
  sessionAction,
  test,
  transcript,
} from '../support/page.ts'
import { held, say } from '../support/scripted-model.ts'
import { read, root, runProgram, write } from '../support/world.ts'

/** As the system does it, with real files. */
async function drop(page, ...files) {
  const browser = await page.context().newCDPSession(page)
  const data = { items: [], files, dragOperationsMask: 1 }
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await browser.send('Input.dispatchDragEvent', { type, x: 500, y: 400, data })
}

test('dropped files join the message as text, and one that cannot says why', async ({ page, world }) => {
  const session = await world.session(world.repository(), [])
  write(world.home, {
    'notes.md': '\uFEFF世界\r\n```\r\n#changes\r\n```\r\n',
    'old.txt': Buffer.from('café', 'latin1'),
    'long.txt': 'x'.repeat(200_000),
    'dot.gif': Buffer.from('R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==', 'base64'),
  })
  await openCoppice(page, world, session)
  const box = page.getByRole('textbox', { name: 'Message' })
  await box.fill('Read this')
  await drop(page, join(world.home, 'old.txt'))
  await expect(page.getByText('old.txt is neither UTF-8 text')).toBeVisible()
  await drop(page, join(world.home, 'long.txt'))
  await expect(page.getByText('long.txt is over 100 KB')).toBeVisible()
  await drop(page, join(world.home, 'notes.md'), join(world.home, 'dot.gif'))
  const text = 'Read this\n\n`notes.md`:\n````\n世界\n```\n#changes\n```\n````'
  await expect(box).toHaveValue(`${text}\n`)
  await expect(page.getByRole('img', { name: 'Attachment 1' })).toBeVisible()
  await box.press('Enter')
  await expect.poll(() => world.model.said('user').at(-1)).toContain(text)
  const attached = (await world.events(session.id, 'context.attached')).flatMap(
    ({ references }) => references,
  )
  expect(attached.map(({ label }) => label)).not.toContain(labelOf({ kind: 'changes' }))
})

test('a session opens alone in a window of its own', async ({ page, world }) => {
  const session = await world.session(world.repository(), [say('All here.')])
  await openCoppice(page, world, session)
  const [own] = await Promise.all([page.waitForEvent('popup'), sessionAction(page, 'Open in a new window')])
  await expect(transcript(own)).toContainText('All here.')
  await expect(own).toHaveTitle(session.title)
  await expect(own.getByRole('navigation')).toBeHidden()
  await expectAccessible(own)
  for (const key of ['Escape', 'b']) await own.keyboard.press(key)
  await expect(own.getByRole('navigation')).toBeVisible()
})

test.describe('the packaged app', () => {
  let folder
  let packaged
  test.beforeAll(() => {
    test.setTimeout(600_000)
    const runtime = findRuntime()
    test.skip(!runtime, NO_RUNTIME)
    folder = mkdtempSync(join(tmpdir(), 'coppice-release-'))
    packaged = packageApp(runtime, folder)
  })
  test.afterAll(() => folder && rmSync(folder, { recursive: true }))

  async function launcher(world) {
    const display = await startDisplay()
    world.onDispose(display.stop)
    return () => launchApp(world, packaged, { DISPLAY: display.name })
  }

  test('its .deb installs, does the main job, and is removed', async ({ world }) => {
    test.skip(process.getuid() !== 0, 'Installing a package needs root.')
    test.skip(existsSync('/opt/coppice'), 'Coppice is installed on this machine.')
    const deb = `${execFileSync(process.execPath, ['scripts/build-deb.js', folder], { cwd: root })}`.trim()
    const remove = () => execFileSync('dpkg', ['--purge', 'coppice'], { stdio: 'pipe' })
    world.onDispose(remove)
    execFileSync('dpkg', ['--install', deb])
    const display = await startDisplay()
    world.onDispose(display.stop)
    Object.assign(world.env, { DISPLAY: display.name, ...packaged.hostEnvironment })
    const [, command] = /^Exec=(\S+)/m.exec(read('/usr/share/applications/coppice.desktop'))
    await tryInstalledApp(world, ['/opt/coppice/coppice-window', '--no-sandbox', '--disable-gpu'], command)
    expect(world.processes()).toContainEqual(
      expect.stringContaining('/opt/coppice/resources/app/dist/node/host.js'),
    )
    expect(read('/opt/coppice/apparmor-profile')).toContain(
      '"/opt/coppice/coppice-window" flags=(unconfined)',
    )
    // With a window open already, the command hands over to it and ends.
    expect(await runProgram(command, [], { env: world.env })).toEqual({ status: 0, stdout: '', stderr: '' })
    await world.stopHost()
    remove()
    expect([command, '/opt/coppice'].filter(existsSync)).toEqual([])
  })

  test('its binary stands in for Node, and no command that a script starts can tell', async ({ world }) => {
    write(world.folder, {
      'app.asar': 'not an archive',
      'child.cjs': "console.log(require('fs').readFileSync('app.asar', 'utf8'))",
      'agent.cjs': `const { execSync, execFileSync } = require('child_process')
        process.stdout.write(execSync('echo "[$ELECTRON_RUN_AS_NODE]"') + execFileSync(process.execPath, ['child.cjs']))`,
    })
    const node = writeNodeScript(join(world.folder, 'run time'), packaged.executablePath)
    const { stdout } = await runProgram(node, ['agent.cjs'], { cwd: world.folder, env: world.env })
    expect(stdout).toBe('[]\nnot an archive\n')
  })

  test('asks before quitting while an agent works, and does what is chosen', async ({ world }) => {
    const launch = await launcher(world)
    const { id } = await world.session(world.repository(), [held(say('Late.'))], { detach: true })
    const quitWith = async (choice) => {
      const { app, page } = await launch()
      await expect(page.getByRole('article')).toBeVisible()
      await runCommand(page, 'Quit Coppice')
      await button(page, 'Cancel').click()
      await runCommand(page, 'Quit Coppice')
      await expect(page.getByRole('dialog')).toContainText('Quit with 1 session under way?')
      await expect(button(page, 'Quit and keep working')).toBeFocused()
      expect(await seriousViolations(page, { inPlace: true })).toEqual([])
      const exit = once(app.process(), 'exit')
      await button(page, choice).evaluate((one) => void setTimeout(() => one.click(), 100))
      await exit
    }
    await quitWith('Quit and keep working')
    expect((await world.json('show', id)).status).toBe('working')
    await quitWith('Stop them and quit')
    expect((await world.json('show', id)).status).toBe('interrupted')
  })

  test('repairs a database that keeps the host from starting, and one that it runs on', async ({ world }) => {
    const launch = await launcher(world)
    const long = `${'Padding. '.repeat(2000)}DOOMED${' Padding.'.repeat(2000)}`
    const session = await world.session(world.repository(), [say(long)])
    await world.stopHost()
    truncateSync(databaseOf(world))
    const { page } = await launch()
    const repair = async (state) => {
      await expect(page.getByRole('alert')).toContainText(`coppice.db, is ${state}.`)
      expect(await seriousViolations(page, { inPlace: true })).toEqual([])
      await button(page, 'Repair the database').click()
      await expect(page.getByRole('region', { name: 'Repair' })).toContainText('rebuilt from the backup of')
      await expect(page.getByRole('alert')).toBeHidden()
      await expect(page.getByRole('article', { name: session.title })).toBeVisible()
      await button(page, 'Dismiss').click()
    }
    await repair('empty')
    await world.stopHost()
    damagePagesWith(world, 'DOOMED')
    expect((await world.attempt('doctor')).status).toBe(1)
    await expect(button(page, 'Repair the database')).toBeVisible()
    await repair('damaged')
  })

  test('takes a dropped folder, opens a second window, and comes back where it was', async ({ world }) => {
    const launch = await launcher(world)
    const session = await world.session(world.repository(), [say('All here.')])
    const { app, page } = await launch()
    await openSession(page, session.title)
    const [own] = await Promise.all([app.waitForEvent('window'), sessionAction(page, 'Open in a new window')])
    await expect(transcript(own)).toContainText('All here.')
    expect(await own.evaluate(() => typeof require)).toBe('undefined')

    await drop(page, world.repository({ a: 'A' }, 'dropped'))
    await expect(page.getByRole('dialog')).toContainText('dropped')
    await button(page, 'Trust repository').click()
    await expect(button(page, /^Repository: dropped/)).toBeVisible()

    const placeOf = (one) => one.evaluate(() => [screenX, screenY, outerWidth, outerHeight])
    await page.evaluate(() => resizeTo(1000, 700))
    await expect.poll(async () => (await placeOf(page)).slice(2)).toEqual([1000, 700])
    await page.evaluate(() => moveTo(120, 80))
    await expect.poll(() => placeOf(page)).toEqual([120, 80, 1000, 700])
    const exit = once(app.process(), 'exit')
    await page.evaluate(() => void setTimeout(window.coppiceShell.quit, 100))
    await exit
    const again = await launch()
    await expect.poll(() => placeOf(again.page)).toEqual([120, 80, 1000, 700])
  })
})
