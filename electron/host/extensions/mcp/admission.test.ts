import { expect, test } from 'vitest'
import { rulesWith } from '../../runtime/policy/test-rules.ts'
import { requireAllowedAddress } from './admission.ts'

const admit = (url, denied) => () =>
  requireAllowedAddress('docs', url, rulesWith({ user: { 'chat.agent.deniedNetworkDomains': [denied] } }))

test.for([
  ['https://a.test/mcp', 'a.test'],
  ['https://a.test:8443/mcp', 'a.test:8443'],
  ['https://a.test/mcp', 'a.test:443'],
  ['http://a.test/mcp', 'a.test:80'],
])('%s is denied by %s', ([url, denied]) => {
  expect(admit(url, denied)).toThrow('deniedNetworkDomains')
})

test('another port of a host is not denied', () => {
  expect(admit('https://a.test/mcp', 'a.test:80')).not.toThrow()
})
