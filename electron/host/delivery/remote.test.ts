import { expect, test } from 'vitest'
import { parseRemoteUrl } from './remote.ts'

test.for([
  ['git@github.com:acme/app.git', 'https://github.com', 'acme/app'],
  ['ssh://git@ssh.github.com:443/acme/app', 'https://github.com', 'acme/app'],
  ['ssh://git@altssh.gitlab.com:443/acme/tools/app.git', 'https://gitlab.com', 'acme/tools/app'],
  ['https://user:secret@GitHub.com/acme/app.git/', 'https://github.com', 'acme/app'],
  ['http://forge.test:3000/gitea/acme/app.git', 'http://forge.test:3000', 'gitea/acme/app'],
  ['ssh://git@forge.test:2222/acme/app.git', 'https://forge.test', 'acme/app'],
])('%s', ([url, origin, path]) => {
  expect(parseRemoteUrl(url)).toMatchObject({ host: new URL(origin).host, origin, path })
})

test.for(['/srv/git/app.git', '../acme/app', 'file:///srv/acme/app', 'https://forge.test/app', ''])(
  '%j is on no forge',
  (url) => {
    expect(parseRemoteUrl(url)).toBeUndefined()
  },
)
