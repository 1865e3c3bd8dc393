import { expect, test } from 'vitest'
import { redact } from './redact.ts'

test.for([
  [
    'ini',
    '@auth0:registry=https://a.test/\r\n//a.test/:_authToken=SECRET\r\n; _auth=SECRET\r\nignore-scripts = true\r\n',
    '@auth0:registry=https://a.test/\nignore-scripts = true\n',
  ],
  [
    'ini',
    '[global]\nextra-index-url =\n  https://me:SECRET@a.test/simple\nproxy = http://SECRET:8080\n',
    '[global]\nextra-index-url =\n  https://a.test/simple\n',
  ],
  [
    'ini',
    'GOPRIVATE=*.a.test\nGOPROXY=https://me:SECRET@a.test,direct\nGONOPROXY=b.test\n',
    'GOPRIVATE=*.a.test\nGOPROXY=https://a.test,direct\nGONOPROXY=b.test\n',
  ],
  ['ini', 'index-url = https://me@a.test:SECRET@a.test/simple\n', 'index-url = https://a.test/simple\n'],
  [
    'yaml',
    'npmScopes:\n  auth: { npmRegistryServer: "https://a.test", npmAuthToken: SECRET }\n',
    'npmScopes:\n  auth:\n    npmRegistryServer: https://a.test\n',
  ],
  [
    'toml',
    '[registries.a]\nindex = "sparse+https://a.test/"\ntoken = "SECRET"\n',
    '[registries.a]\nindex = "sparse+https://a.test/"\n',
  ],
  [
    'properties',
    'org.gradle.caching=true\nsonatypeUser=SECRET\nsigning.keyId=SECRET\nrepo=https://a.test\n',
    'org.gradle.caching=true\nrepo=https://a.test\n',
  ],
  [
    'xml',
    '<settings><!-- SECRET --><servers><server><id>SECRET</id></server></servers><gpg.passphrase>SECRET</gpg.passphrase><url>https://a.test</url></settings>',
    '<settings><url>https://a.test</url></settings>',
  ],
  [
    'script',
    'maven { url "https://a.test"; credentials { password = "SECRET" } }\n',
    'maven { url "https://a.test"; credentials { password = "" } }\n',
  ],
])('%s settings keep their registry and lose their login: %j', ([format, text, expected]) => {
  expect(redact(text, format)).toBe(expected)
})
