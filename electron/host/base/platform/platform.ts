export interface LiveProcess {
  /** The system's own name for it. `parent` is one too. */
  entry: string
  parent: string
  /** As signals know it. The sandbox may be in a namespace below the one that its /proc shows. */
  pid: number
  session: number
}

type Argv = [string, ...string[]]

/** All that differs between operating systems. */
export interface Platform {
  /** For a model's instructions. */
  name: string
  /** The key of this system's command in a hook. */
  hookKey: 'linux' | 'osx' | 'windows'
  fileSystemSetting: `chat.agent.sandbox.fileSystem.${'linux' | 'mac'}`
  policyFile: string
  /** Tools keep their caches and settings under ~/Library. */
  usesLibraryFolder: boolean
  /** Agent programs look for their logins in the system's keychain, with its `security` program. */
  hasSecurityProgram: boolean

  sandbox: {
    /** Undefined where there is none. */
    kind?: 'bubblewrap' | 'seatbelt'
    /** It can show a folder at another path, so it has overlays and a /tmp of its own. */
    remapsPaths: boolean
    /** Its ports are not the machine's, so they have to be relayed. */
    ownNetwork: boolean
    /** It sees no process but its own. */
    ownProcesses: boolean
    /** Every sandbox can read these. */
    systemFolders: string[]
    /** What it has to read of a packaged app, given the folder of the app's program. */
    appFolder(programFolder: string): string
  }

  processes: {
    /** Without it `live` is empty, and only process groups can be followed. */
    canList: boolean
    /** Zombies are left out: they write nothing. */
    live(): LiveProcess[]
    environmentOf(process: LiveProcess): string
    /** Whether a process in the session of `leader` is blocked in reading a terminal. */
    isReadingTerminal(leader: number): boolean
    /** Of these processes, or where they cannot be listed, of these process groups. */
    listeningPorts(of: { pids: number[]; groups: number[] }): number[]
  }

  files: {
    /** A path to an open folder that no link can lead elsewhere, if the system has one, and where it leads now. */
    anchor(folder: string | Buffer, descriptor: number): Promise<{ path?: string; leadsTo: Buffer }>
    /** With these `cp` keeps links, modes and times, and shares blocks where the disk can. */
    cloneFlags: string[]
    watcherBackend: 'inotify' | 'fs-events'
    /** Whether inotify hears of every write in this folder. */
    hasInotify(folder: string): boolean
    /** Git's system-wide attributes, where every build of git has them in one place. */
    gitAttributes?: string
  }

  desktop: {
    hasDisplay(): boolean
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
