// Some servers leave a model's reasoning in its text, between tags. A chat template may have written the first tag itself.

const OPENED = /^\s*<(think|thinking|reasoning)>([\s\S]*?)(?:<\/\1>|$)/
const ONLY_CLOSED = /^()([\s\S]*?)(?:^<\/think>|<\/think>$)/m

export function splitReasoning(whole: string): { reasoning: string; text: string } {
  const closed = whole.includes('</think>') ? ONLY_CLOSED.exec(whole) : null
  // A tag in code, or one that has its pair, is being spoken of.
  const isQuoted = closed && (closed[0].includes('<think>') || closed[0].split('```').length % 2 === 0)
  const found = OPENED.exec(whole) ?? (isQuoted ? null : closed)
  if (!found) return { reasoning: '', text: whole }
  const rest = splitReasoning(whole.slice(found[0].length).trimStart())
  return { reasoning: `${found[2]}${rest.reasoning}`.trim(), text: rest.text }
}
