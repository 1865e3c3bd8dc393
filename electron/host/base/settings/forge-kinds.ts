/** Each names a folder in delivery/forges/kinds. An unknown server is probed for them in this order. */
export const forgeKinds = ['github', 'gitea', 'gitlab'] as const

export type ForgeKind = (typeof forgeKinds)[number]
