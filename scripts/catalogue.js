// Writes dist/node/catalogue.json: what Coppice needs of the models.dev snapshot that pi-ai ships.

const priceOf = ({ input, output, cacheRead, cacheWrite }) => ({
  input,
  output,
  // There, 0 means that cached tokens have no price of their own.
  cacheRead: cacheRead || undefined,
  cacheWrite: cacheWrite || undefined,
})

function entryOf({ cost, contextWindow, input, reasoning }) {
  const [tier] = cost.tiers ?? []
  return {
    // A router that picks the model has a negative one.
    price:
      cost.input < 0
        ? undefined
        : { ...priceOf(cost), long: tier && { above: tier.inputTokensAbove, ...priceOf(tier) } },
    contextTokens: contextWindow,
    images: input.includes('image'),
    reasons: reasoning,
  }
}

export const catalogue = {
  name: 'catalogue',
  async generateBundle() {
    const source = await import('@earendil-works/pi-ai/providers/all')
    const providers = source.getBuiltinProviders().map((name) => {
      const models = source.getBuiltinModels(name)
      const hosts = [...new Set(models.flatMap(({ baseUrl }) => URL.parse(baseUrl)?.host ?? []))]
      return [name, { hosts, models: Object.fromEntries(models.map((one) => [one.id, entryOf(one)])) }]
    })
    const date = new Date(source.getBuiltinModelDataGeneratedAt()).toISOString().slice(0, 10)
    const text = JSON.stringify({ date, providers: Object.fromEntries(providers) })
    this.emitFile({ type: 'asset', fileName: 'catalogue.json', source: text })
  },
}
