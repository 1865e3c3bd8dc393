import { expect } from 'vitest'
import { devServer, startDevServer } from '../support/dev-server.ts'
import { test } from '../support/fixtures.ts'
import { serve, serveAsWeb } from '../support/loopback.ts'
import { call, toolNames } from '../support/scripted-model.ts'
import { until } from '../support/world.ts'

const open = (url) => call('open_browser_page', { url })
const click = (element) => call('click_element', { element })
const hasBrowser = (world) => world.processes().some((line) => line.includes('--headless'))

const SHOP = `<title>Shop</title><h1>Cart</h1>
<form onsubmit="event.preventDefault(); out.textContent = 'Hello ' + who.value + ' ' + size.value"><input id=who aria-label=Name></form>
<select id=size><option>S<option>L</select><p id=out></p>
<button onclick="console.warn('visits', localStorage.n = +(localStorage.n ?? 0) + 1); missing()">Pay</button>`

test('the agent drives a page that its sandbox serves, with a profile that keeps nothing', async ({
  world,
}) => {
  const byRef = () => click(/button "Pay" \[ref=(\w+)\]/.exec(world.model.results().at(-1))[1])
  const { id, status } = await world.session(world.repository(devServer({ '/': SHOP })), [
    call('read_page', {}),
    ...startDevServer,
    open('http://localhost:5173/'),
    call('type_in_page', { element: '#size', text: 'L' }),
    call('type_in_page', { element: '#who', text: '世界', submit: true }),
    byRef,
    call('read_console', {}),
    open('file:///etc/passwd'),
    call('screenshot_page', {}),
  ])
  expect(status).toBe('review')
  const [early, , , opened, , typed, , logged, file] = world.model.results()
  expect(early).toContain('No page is open')
  expect(opened).toMatch(/^http:\/\/localhost:5173\/ Shop\n.*heading "Cart"/s)
  expect(typed).toContain('Hello 世界 L')
  expect(logged).toMatch(/warning: visits 1\nuncaught: ReferenceError: missing is not defined/)
  expect(file).toContain('not a full http or https address')
  expect(world.model.raw()).toContain('data:image/png;base64,iVBOR')
  expect(await (await fetch((await world.json('url', id)).url)).text()).toBe(SHOP)

  await world.json('stop', id)
  expect(hasBrowser(world)).toBe(false)
  await world.reply(id, [
    ...startDevServer,
    open('http://127.0.0.1:5173/'),
    open('http://localhost:5173/'),
    click('button'),
    call('read_console', {}),
  ])
  expect(world.model.results().at(-1)).toContain('visits 1')
  expect(hasBrowser(world)).toBe(true)
  await world.stopHost('SIGKILL')
  await until('the browser to end', () => !hasBrowser(world))
})

test('each address is approved, each outside page is reviewed, and a page reaches nothing else', async ({
  world,
}) => {
  const requested = await serveAsWeb(world, (url, response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end(`<h1>Text of ${url.host}</h1>`),
  )
  const local = []
  const service = await serve((request, response) => response.end(String(local.push(request.url))))
  service.server.on('connection', () => local.push('connection'))
  world.onDispose(service.close)
  world.settings({ 'chat.agent.allowedNetworkDomains': ['cdn.test'] })
  const pages = {
    '/': `<img src="http://leak.test/secret"><img src="http://cdn.test/logo"><iframe src="${service.url}"></iframe>
      <script>new WebSocket('ws://127.0.0.1:${service.port}'); new WebSocket('ws://leak.test')
      new Worker(URL.createObjectURL(new Blob(['fetch("http://leak.test/worker")'])))</script>
      <a id=away href="/away">Away</a><a id=tab target=_blank href="http://docs.test/guide">Guide</a>`,
    '/away': 'http://leak.test/by-redirect',
  }
  const steps = [...startDevServer, open('http://localhost:5173/'), click('#away'), click('#tab')]
  let session = await world.session(world.repository(devServer(pages)), steps)
  const { id } = session
  expect(session.approvals[0].request).toEqual({ kind: 'url', url: 'http://leak.test/by-redirect' })
  expect(world.model.results().at(-1)).toContain('kept from http://leak.test')
  session = await world.answer(id, false)
  expect(session.approvals[0].request).toEqual({ kind: 'url', url: 'http://docs.test/guide' })
  session = await world.answer(id, true)
  expect(session.approvals[0].request).toMatchObject({
    kind: 'result',
    content: expect.stringContaining('Text of docs.test'),
  })
  await world.answer(id, false)
  expect(world.model.raw()).not.toContain('Text of docs.test')
  expect(requested.filter((url) => !url.endsWith('favicon.ico'))).toEqual([
    'http://cdn.test/logo',
    'http://docs.test/guide',
  ])
  expect(local).toEqual([])

  session = await world.reply(id, [open(service.url)])
  expect(session.approvals[0].reason).toContain('on this machine')
  await world.answer(id, true)
  expect(local).toContain('/')
})

test('the network filter holds at every permission level, and a setting takes the tools away', async ({
  world,
}) => {
  const requested = await serveAsWeb(world, (url, response) =>
    url.pathname === '/on'
      ? response.writeHead(302, { location: 'http://other.test/' }).end()
      : response
          .writeHead(200, { 'content-type': 'text/html' })
          .end('<p>Allowed<img src="http://other.test/x">'),
  )
  world.settings({ 'chat.agent.networkFilter': true, 'chat.agent.allowedNetworkDomains': ['docs.test'] })
  const steps = ['http://other.test/', 'http://docs.test/on', 'http://docs.test/'].map(open)
  const { id } = await world.session(world.repository(), steps, { permissions: 'bypass' })
  const filtered = expect.stringContaining('chat.agent.networkFilter')
  expect(world.model.results()).toEqual([filtered, filtered, expect.stringContaining('Allowed')])
  expect(requested.join()).not.toContain('other.test')

  await (await world.api()).client.settings.set({ key: 'workbench.browser.enableChatTools', value: false })
  await world.reply(id, [open('http://docs.test/')])
  expect(toolNames(world.model.requests.at(-1))).not.toContain('open_browser_page')
  expect(world.model.results().at(-1)).not.toContain('Allowed')
})

const serving = (handler) => ({
  'server.js': `require('http').createServer(${handler}).listen(5173, '127.0.0.1')`,
})

test('a failed action says why, and a form for a new page keeps its data', async ({ world }) => {
  const server = serving((request, response) => {
    if (request.method === 'POST')
      return request.pipe(response.writeHead(500, { 'content-type': 'text/html' }))
    response.end(
      '<html><form method=post target=_blank><input name=a value=1><button id=go>Go</button><button id=off disabled>Off',
    )
  })
  const { id } = await world.session(world.repository(server), [
    ...startDevServer,
    open('http://localhost:5173/'),
  ])
  for (const element of ['button', '#off', '#none', '#go']) await world.reply(id, [click(element)])
  expect(world.model.results().slice(3)).toEqual([
    '2 elements match. Name one by its ref.',
    'The element is not enabled.',
    expect.stringContaining('No element matches'),
    expect.stringMatching(/a=1.*HTTP 500/s),
  ])
})

test('a page in an endless loop, or a server that never answers, does not hold the session', async ({
  world,
}) => {
  const server = serving((request, response) => {
    if (request.url !== '/silent')
      response.end('<html><button onclick="setTimeout(() => { for (;;); }, 50)">Spin</button>')
  })
  const [spinner, silent] = ['', 'silent'].map((path) => open(`http://localhost:5173/${path}`))
  const { id } = await world.session(world.repository(server), [...startDevServer, spinner])
  for (const step of [click('button'), silent, spinner]) await world.reply(id, [step])
  expect(world.model.results().slice(3)).toEqual([
    expect.stringContaining('stopped answering'),
    expect.stringMatching(/stopped/),
    expect.stringContaining('button "Spin"'),
  ])
})
