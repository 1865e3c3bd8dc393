import * as acp from '@agentclientprotocol/sdk/unstable'
import { messageOf } from '#shared/problem.ts'

/** What an agent can ask of Coppice. */
export interface Services {
  permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse>
  elicit(request: acp.CreateElicitationRequest): Promise<acp.CreateElicitationResponse>
  files: {
    read(request: acp.ReadTextFileRequest): Promise<acp.ReadTextFileResponse>
    write(request: acp.WriteTextFileRequest): Promise<acp.WriteTextFileResponse>
  }
  terminals: {
    create(request: acp.CreateTerminalRequest): Promise<acp.CreateTerminalResponse>
    output(id: string): acp.TerminalOutputResponse
    wait(id: string): Promise<acp.WaitForTerminalExitResponse>
    kill(id: string): Promise<acp.KillTerminalResponse>
  }
}

export interface UpdateSink {
  update(update: acp.SessionUpdate): void
  readonly services?: Services | Promise<Services>
}

export function clientFor(
  sink: () => UpdateSink | undefined,
  note: (update: acp.SessionUpdate) => void,
): acp.ClientApp {
  const { session, fs, terminal, elicitation } = acp.methods.client
  async function serve<Result>(work: (services: Services) => Result | Promise<Result>): Promise<Result> {
    const services = await sink()?.services
    try {
      if (!services) throw new Error('The turn is over.')
      return await work(services)
    } catch (error) {
      throw error instanceof acp.RequestError
        ? error
        : acp.RequestError.internalError(undefined, messageOf(error))
    }
  }
  return acp
    .client({ name: 'Coppice' })
    .onNotification(session.update, ({ params: { update } }) => {
      note(update)
      sink()?.update(update)
    })
    .onRequest(session.requestPermission, ({ params }) =>
      serve(({ permit }) => permit(params)).catch(() => ({ outcome: { outcome: 'cancelled' as const } })),
    )
    .onRequest(elicitation.create, ({ params }) => serve(({ elicit }) => elicit(params)))
    .onRequest(fs.readTextFile, ({ params }) => serve(({ files }) => files.read(params)))
    .onRequest(fs.writeTextFile, ({ params }) => serve(({ files }) => files.write(params)))
    .onRequest(terminal.create, ({ params }) => serve(({ terminals }) => terminals.create(params)))
    .onRequest(terminal.output, ({ params }) => serve(({ terminals }) => terminals.output(params.terminalId)))
    .onRequest(terminal.waitForExit, ({ params }) =>
      serve(({ terminals }) => terminals.wait(params.terminalId)),
    )
    .onRequest(terminal.kill, ({ params }) => serve(({ terminals }) => terminals.kill(params.terminalId)))
    .onRequest(terminal.release, ({ params }) => serve(({ terminals }) => terminals.kill(params.terminalId)))
}
