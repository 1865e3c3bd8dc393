import { damageMet, isDamage } from '#shared/database.ts'
import { diskFull, isDiskFull } from '#shared/disk-full.ts'
import { type Problem, toProblem } from '#shared/problem.ts'

// Local servers take placeholders such as "none" or "ollama". Masking those would mangle ordinary text.
const SHORTEST_SECRET = 12

// Coppice does not read the logins of agent programs, so it knows their tokens only by shape.
const LOGIN_TOKEN =
  /\b(sk-ant-o[ar]t\d\d-|gh[our]_|ya29\.|1\/\/0)[\w.-]{30,}|\brt(_[\w-]{30,}|\.\d)\.[\w-]{30,}/g
const JWT = /\beyJ[\w-]+\.(eyJ[\w-]+)\.[\w-]+/g

/** Other JWTs are left alone: projects keep them as test data. */
const isOpenAiLogin = (claims: string) =>
  Buffer.from(claims, 'base64url').includes('https://api.openai.com/auth')

const secrets = new Set<string>()

/** Every key and token passes through here when it is read, so that it can be masked wherever it turns up. */
export function rememberSecret(secret: string): string {
  if (secret.length >= SHORTEST_SECRET) secrets.add(secret)
  return secret
}

export function maskSecrets(text: string): string {
  let masked = text
  for (const secret of secrets) masked = masked.replaceAll(secret, '[secret]')
  return masked
    .replace(LOGIN_TOKEN, '[secret]')
    .replace(JWT, (token, claims) => (isOpenAiLogin(claims) ? '[secret]' : token))
}

/** Servers and git quote credentials back in their errors. */
export function maskedProblem(error: unknown): Problem {
  const problem = isDamage(error) ? damageMet(error) : toProblem(error)
  const isUnexplained = problem.code === 'unexpected' || problem.code === 'git-failed'
  const { code, message, detail } = isUnexplained && isDiskFull(error) ? diskFull(problem.message) : problem
  return { code, message: maskSecrets(message), detail: detail && maskSecrets(detail) }
}
