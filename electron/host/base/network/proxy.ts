import { getProxyForUrl } from 'proxy-from-env'

const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/

/** By the user's variables. Few list their own machine in NO_PROXY, where no proxy could reach it for them. */
export function proxyFor(address: string | URL): URL | null {
  const url = new URL(address)
  return LOOPBACK.test(url.hostname) ? null : URL.parse(getProxyForUrl(url.href))
}

const UNTRUSTED = /self.signed certificate|unable to (get local issuer|verify the first) certificate/i

const wordsOf = (error: unknown): string =>
  error instanceof Error ? `${error.message} ${wordsOf(error.cause)}` : `${error ?? ''}`

/** What to do about a request that got no answer, if a proxy or a certificate may be why. */
export function networkAdvice(address: string | URL, error: unknown): string | undefined {
  const [words, proxy] = [wordsOf(error), URL.canParse(`${address}`) && proxyFor(address)]
  if (UNTRUSTED.test(words))
    return "Its certificate is signed by an authority that this machine does not trust. If that is your company's, add it to the system's certificates or name it in NODE_EXTRA_CA_CERTS, then run `coppice shutdown`."
  if (!proxy) return undefined
  return /\b407\b/.test(words)
    ? `The proxy at ${proxy.host} wants a login. Put it in HTTPS_PROXY, as http://NAME:PASSWORD@${proxy.host}, then run \`coppice shutdown\`.`
    : `The request went to the proxy at ${proxy.host}. Check that, or list this host in NO_PROXY.`
}
