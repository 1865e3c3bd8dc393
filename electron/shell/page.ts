import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { app, net, protocol } from 'electron'
import { contentSecurityPolicy, WINDOW_ORIGIN } from '#shared/shell-bridge.ts'

const scheme = new URL(WINDOW_ORIGIN).protocol.slice(0, -1)

/** Must run before the app is ready. */
export function registerPageScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme, privileges: { standard: true, secure: true } }])
}

/** The window loads the page from the app's own files, so it can say what is wrong when there is no host. */
export function servePage(): void {
  const root = join(app.getAppPath(), 'dist/renderer')
  protocol.handle(scheme, async (request) => {
    // Parsing has resolved any "..", and the path is left encoded, so it cannot leave the root.
    const { pathname } = new URL(request.url)
    const file = await net.fetch(pathToFileURL(join(root, pathname === '/' ? 'index.html' : pathname)).href)
    const headers = new Headers(file.headers)
    headers.set('Content-Security-Policy', contentSecurityPolicy('ws://127.0.0.1:*'))
    return new Response(file.body, { status: file.status, headers })
  })
}
