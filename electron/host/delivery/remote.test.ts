import { expect, test } from 'vitest'
import { parseRemoteUrl } from './remote.ts'

test.for([
  ['git@github.com:acme/app.git', 'github.com', 'https://github.com'],
  ['ssh://git@ssh.github.com:443/acme/app', 'github.com', 'https://github.com'],
  ['https://user:secret@GitHub.com/acme/app.git/', 'github.com', 'https://github.com'],
  ['http://forge.test:3000/gitea/acme/app.git', 'forge.test:3000', 'http://forge.test:3000/gitea'],
  ['ssh://git@forge.test:2222/acme/app.git', 'forge.test', 'https://forge.test'],
])('%s', ([url, host, webUrl]) => {
  expect(parseRemoteUrl(url)).toMatchObject({ host, webUrl, owner: 'acme', repo: 'app' })
})

test.for(['/srv/git/app.git', '../acme/app', 'file:///srv/acme/app', 'https://forge.test/app', ''])(
  '%j is on no forge',
  (url) => {
    expect(parseRemoteUrl(url)).toBeUndefined()
  },
)
