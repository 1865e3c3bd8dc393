// Keeps this window's drafts the same as the host's, and so as every other window's.
import { create } from 'zustand'
import type { HostClient } from '#shared/client.ts'
import { mergeDrafts } from '#shared/merge-drafts.ts'

const RETRY_MS = 1000
/** A large file is not sent again for every key that is pressed in it. */
const LARGE_CHARACTERS = 100_000
const PAUSE_AFTER_LARGE_MS = 300
const STASH_PREFIX = 'unsent draft '

/** What the host last had. */
interface Agreed {
  value: string
  version: string
  /** Sent, with no answer yet. The host may have stored it even if none comes. */
  sent?: string
}

const NOTHING: Agreed = { value: '', version: '' }

export const useDrafts = create<Record<string, string>>(() => ({}))

const agreed = new Map<string, Agreed>()
const outOfStep = new Set<string>()
let link: { client: HostClient } | undefined
let syncing: Promise<void> | undefined

export const getDraft = (key: string) => useDrafts.getState()[key] ?? ''

/** An empty value removes the draft. */
export function setDraft(key: string, value: string): void {
  if (value === getDraft(key)) return
  useDrafts.setState({ [key]: value })
  outOfStep.add(key)
  void syncAll()
}

async function syncOne(client: HostClient, key: string): Promise<void> {
  const last = agreed.get(key) ?? NOTHING
  const value = getDraft(key)
  // After a lost answer it first asks what the host has, or its own text would later pass for another window's.
  const sent = value === last.value || last.sent !== undefined ? undefined : value
  agreed.set(key, { ...last, sent: sent ?? last.sent })
  const { version, newer } = await client.drafts.sync({ key, version: last.version, value: sent })
  const stored = newer ?? sent ?? last.value
  agreed.set(key, { value: stored, version })
  if (newer !== undefined && newer !== last.sent)
    useDrafts.setState({ [key]: mergeDrafts(last.value, getDraft(key), newer) })
  if (getDraft(key) !== stored) outOfStep.add(key)
  if (sent && sent.length > LARGE_CHARACTERS)
    await new Promise((resolve) => setTimeout(resolve, PAUSE_AFTER_LARGE_MS))
}

/** One request at a time, each with the latest value, so fast typing makes no backlog. */
function syncAll(): Promise<void> {
  syncing ??= Promise.resolve().then(async () => {
    const failed: string[] = []
    for (const key of outOfStep) {
      if (!link) break
      outOfStep.delete(key)
      await syncOne(link.client, key).catch(() => failed.push(key))
    }
    for (const key of failed) outOfStep.add(key)
    if (failed.length > 0) setTimeout(syncAll, RETRY_MS)
    syncing = undefined
  })
  return syncing
}

/** Lasts as long as the connection. `onInStep` is called each time the drafts that the host has are here. */
export async function mirrorDrafts(client: HostClient, onInStep: () => void): Promise<void> {
  const own = { client }
  link = own
  try {
    for await (const versions of await client.drafts.watch()) {
      for (const key of [...Object.keys(versions), ...agreed.keys()])
        if ((versions[key] ?? '') !== (agreed.get(key)?.version ?? '')) outOfStep.add(key)
      void syncAll().then(onInStep)
    }
  } finally {
    if (link === own) link = undefined
  }
}

/** A window that closes with text that the host has not confirmed leaves it for the next window to send. */
export function carryUnsentDrafts(): void {
  for (const name of Object.keys(localStorage).filter((one) => one.startsWith(STASH_PREFIX))) {
    const key = name.slice(STASH_PREFIX.length)
    const { last, value }: { last: Agreed; value: string } = JSON.parse(localStorage.getItem(name) ?? '')
    localStorage.removeItem(name)
    agreed.set(key, last)
    useDrafts.setState({ [key]: value })
    outOfStep.add(key)
  }
  addEventListener('pagehide', () => {
    // The browser's storage is small, so the short ones go first.
    const all = Object.entries(useDrafts.getState()).sort(([, a], [, b]) => a.length - b.length)
    for (const [key, value] of all) {
      const last = agreed.get(key) ?? NOTHING
      if (value !== last.value || last.sent !== undefined)
        localStorage.setItem(STASH_PREFIX + key, JSON.stringify({ last, value }))
    }
  })
}
