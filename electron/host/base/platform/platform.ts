export interface LiveProcess {
  /** The system's own name for it. `parent` is one too. */
  entry: string
  parent: string
  /** As signals know it. The sandbox may be in a namespace below the one that its /proc shows. */
  pid: number
  session: number
}

export interface ProcessMemory extends Pick<LiveProcess, 'entry' | 'parent'> {
  name: string
  bytes: number
}

type Argv = [string, ...string[]]

/** All that differs between operating systems. */
export interface Platform {
  /** For a model's instructions. */
  name: string
  /** The key of this system's command in a hook. */
  hookKey: 'linux' | 'osx'
  fileSystemSetting: `chat.agent.sandbox.fileSystem.${'linux' | 'mac'}`
  policyFile: string
  dataFolder(): string
  /** The first line that each prints goes into a bug report. */
  versionCommands: Argv[]
  /** Tools keep their caches and settings under ~/Library. */
  usesLibraryFolder: boolean
  /** Agent programs look for their logins in the system's keychain, with its `security` program. */
  hasSecurityProgram: boolean

  sandbox: {
    kind: 'bubblewrap' | 'seatbelt'
    /** It can show a folder at another path, so it has overlays and a /tmp of its own. */
    remapsPaths: boolean
    /** Its ports are not the machine's, so they have to be relayed. */
    ownNetwork: boolean
    /** It sees no process but its own. */
    ownProcesses: boolean
    /** Every sandbox can read these. */
    systemFolders: string[]
    /** Except for these. */
    privateFolders: string[]
    /** What to try when the doctor's trial fails at a step. */
    fixes: Record<string, string> & { any: string }
    /** From what a sandbox printed as it failed to start, the cause and its fix. */
    diagnose(output: string): string | undefined
    /** A command in it may lower its own priority. */
    allowsNice: boolean
    /** What it has to read of a packaged app, given the app's program. */
    appFolder(program: string): string
  }

  processes: {
    /** Zombies are left out: they write nothing. */
    live(): LiveProcess[]
    /** As much of it as the system tells. */
    environmentOf(process: LiveProcess): string
    commandLineOf(process: LiveProcess): string
    /** Whether a process in the session of `leader` is blocked in reading a terminal. */
    isReadingTerminal(leader: number): boolean
    listeningPorts(pids: number[]): number[]
    /** Those that any program listens on. */
    portsInUse(): number[]
    /** Setting a process's title does nothing else. On macOS it can put an icon in the Dock. */
    hasPlainTitles: boolean
  }

  memory: {
    /** The bytes that programs can still take before the system has to swap. Infinite if it does not say. */
    available(): Promise<number>
    /** Of the user's processes, at the least. */
    byProcess(): Promise<ProcessMemory[]>
    /** Has the system end this process, and those that it starts, before the host or the desktop. */
    volunteer(): void
  }

  files: {
    /** A path to an open folder that no link can lead elsewhere, if the system has one, and where it leads now. */
    anchor(folder: string | Buffer, descriptor: number): Promise<{ path?: string; leadsTo: Buffer }>
    /** These show processes, devices, or every file by a second path that no rule names. */
    specialFolders: string[]
    /** To be tried in order. Each keeps links, modes and times, and the first shares blocks where the disk can. */
    copyCommands: Argv[]
    watcherBackend: 'inotify' | 'fs-events'
    /** Whether that hears of every write in this folder. */
    hearsEveryWrite(folder: string): boolean
    /** If this is a poor place for a repository. */
    warningAbout?(folder: string): string | undefined
    /** Git's system-wide attributes, where every build of git has them in one place. */
    gitAttributes?: string
  }

  desktop: {
    hasDisplay(): boolean
    /** Where the page opens in a browser in place of the window, the command that takes its address. */
    browser?(): Argv
    /** The window's program in a packaged app, from the folder that holds its resources. */
    packagedProgram: string
    /** The app's own program gets an icon in the Dock, even as Node, and its helper does not. */
    hasDock: boolean
    /** The app has a menu of its own, and outlives its windows. */
    hasAppMenu: boolean
    /** X11 reports a window as a title bar away from where it was put. */
    misreportsWindowPlace: boolean
    fileManager: Argv
    /** To be tried in order. They start in their working folder. */
    terminals(): Argv[]
    /** Keeps the computer awake for as long as `cat` reads the host's pipe, so a killed host lets go too. */
    keepAwake?: Argv
    /** The file that starts a program at login. */
    loginItem?: { path(name: string): string; text(name: string, argv: string[]): string }
  }
}
