import { join } from 'node:path'

export const STAND_IN = '.coppice-git'
export const EMPTY_REPOSITORY = 'empty-repository/No folder'

/** Where everything lives inside the data folder. */
export function dataLayout(home: string) {
  return {
    home,
    database: join(home, 'coppice.db'),
    backups: join(home, 'backups'),
    reserve: join(home, 'reserve'),
    settings: join(home, 'settings.json'),
    /** These two stand in for VS Code's profile. */
    profile: join(home, 'prompts'),
    userServers: join(home, 'mcp.json'),
    plugins: join(home, 'plugins'),
    stagedPlugins: join(home, 'plugins', '.staged'),
    /** The TMPDIR and package caches of a sandboxed MCP server. */
    serverFiles: (id: string) => join(home, 'mcp', id),
    worktrees: join(home, 'worktrees'),
    worktree: (repositoryName: string, name: string) => join(home, 'worktrees', repositoryName, name),
    /** The tour's sample repository. */
    tour: join(home, 'tour', 'orchard'),
    /** The git directory of a folder that has none, or no commits. */
    standIn: (id: string) => join(home, 'stand-ins', `${id}${STAND_IN}`),
    /** The empty repository of the sessions that have no folder. */
    noFolder: join(home, EMPTY_REPOSITORY),
    /** Checkouts made ahead, by repository. */
    spares: join(home, 'spares'),
    /** Snapshots of checkouts' dependency folders, by repository. */
    snapshots: join(home, 'snapshots'),
    /** Links to the files of the user's caches. */
    cacheLinks: join(home, 'cache-links'),
    /** Copies of the user's tool settings, without their logins. */
    toolSettings: join(home, 'tool-settings'),
    /** In the packaged app, the script that stands in for Node. */
    runtime: join(home, 'runtime'),
    /** On macOS, each running sandbox's home folder. */
    mirrors: join(home, 'mirrors'),
    /** Coppice's own copy of an agent program. */
    installedAgent: (target: string) => join(home, 'agents', target),
    /** The login that an agent's sessions share. */
    loginStore: (target: string) => join(home, 'logins', target),
    /** Where an agent program runs for a moment, with no session. */
    visits: join(home, 'visits'),
    checkpointStore: (repositoryId: string) => join(home, 'checkpoints', `${repositoryId}.git`),
    userMemory: join(home, 'memory', 'user'),
    repositoryMemories: join(home, 'memory', 'repositories'),
    /** A cache. The number changes with its format. */
    codebaseIndex: (repositoryId: string) => join(home, 'indexes', `${repositoryId}.1.db`),
    sessions: join(home, 'sessions'),
    session: (id: string) => sessionLayout(join(home, 'sessions', id)),
  }
}

function sessionLayout(root: string) {
  return {
    root,
    /** Only the host reads or writes here. */
    state: join(root, 'state'),
    /** Command output. Agents can read it. */
    output: join(root, 'output'),
    /** The sandbox's git directory. Agents can write it, so the host never runs git on it. */
    privateGit: join(root, 'git'),
    /** The sandbox's TMPDIR. */
    scratch: join(root, 'tmp'),
    /** The sandbox's package caches. */
    caches: join(root, 'caches'),
    /** What the session has changed in the folders that it shares with the user. Only the host adds folders here. */
    layers: join(root, 'layers'),
    /** A folder for each agent program, where it keeps its record of the conversation. */
    agents: join(root, 'agents'),
    images: join(root, 'images'),
    memory: join(root, 'memory'),
    /** Each request to a model, and its response. */
    traces: join(root, 'traces'),
  }
}

export type DataLayout = ReturnType<typeof dataLayout>
export type SessionFolders = ReturnType<typeof sessionLayout>
