/** An ignored folder in a project that a package manager or a compiler fills. */
export interface DependencyFolder {
  names: string[]
  /** A file in it that tells it from another folder of that name. */
  provenBy?: string
  /** Globs of what changes with each install or build. Tools write the files among them in place. */
  state: string[]
  /** Globs of the text files and links that may hold the checkout's path. */
  relocated?: string[]
  /** Entries that are no use at another path. */
  dropped?: string[]
  /** The sources' ending, if the tool tells what is out of date by the times of files. */
  timed?: string
  /** Where the tool keeps a project's folder, if not in the project. */
  elsewhere?(project: string): string | undefined
}

/** A folder of the user's that a tool fills for all of their projects. */
export interface Cache {
  /** Tells the tool where it is. */
  variable: string
  /** Where the user's is, unless they have set the variable. */
  usual(checkout: string): string
  /** The folders in it that hold no login. By default all of it. */
  parts?: string[]
  /** Without overlays, a session's cache starts with links to these, and copies of those. Both are globs. */
  linked?: string[] | ((project: string, cache: string) => string[])
  copied?: string[]
  /** The tool sets the time of each file that it reads. The files lie one folder deep. */
  touchedOnUse?: true
  /** The dependency folder names it, and the tool refuses to go on with another. */
  isRecorded?: true
  /** Other tools warn about the variable, so it is set only for a project that needs it. */
  onlyWhenUsed?: true
}

export type SettingsFormat = 'ini' | 'yaml' | 'toml' | 'xml' | 'properties' | 'script' | 'plain'

/** A file in which the user sets a tool up. */
export interface SettingsFile {
  format: SettingsFormat
  /** The user's own. */
  paths(): string[]
  /** Tells the tool where the first of them is. */
  variable?: string
  /** Its name in a project. */
  inProject?: string
  /** The tool also looks for that name in the folders above the project. */
  inParents?: true
  /** Tables that are left out, because they hold secrets under any name. */
  secretTables?: string[]
}

export interface Ecosystem {
  name: string
  /** Tracked files that mark a project's folder. Settings and variables are honoured without one. */
  markers: string[]
  /** Another file that must be beside the marker, or must not. */
  beside?: string
  notBeside?: string
  /** The marker is a lockfile, and this installs what it says without changing it. */
  install?: string
  /** The install need not make a folder that git ignores: it makes none, or one with a .gitignore of its own. */
  ignoresItself?: true
  /** The install is not run unasked while one of these variables is set. */
  unlessActive?: string[]
  folder?: DependencyFolder
  /** Globs, from a project's folder, of ignored files that it needs in order to run. */
  generated?: string[]
  /** The same, for those that hold its compiled code. A session gets them only if its code is the checkout's. */
  built?(project: string): string[]
  caches?: Cache[]
  settings?: SettingsFile[]
  /** The user's variables that set the tool up. Those that hold a secret are left out. */
  variables?: RegExp
  env?: Record<string, string>
  /** Where it downloads from, unless the user's set-up names another registry. */
  registries?: string[]
}
