import { useState } from 'react'
import { type Preset, presets } from '#shared/presets.ts'
import { invalidInput } from '#shared/problem.ts'
import { isCloud, type Provider, providerDefaults } from '#shared/providers.ts'
import { closeDialog, openDialog } from '../../state/dialogs.ts'
import { host, useOverview } from '../../state/host-state.ts'
import { FormDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'
import { ProblemNote } from '../../ui/problem-note.tsx'
import { Segmented } from '../../ui/segmented.tsx'
import { useAction } from '../../ui/use-action.ts'

const keySources = { keychain: 'Keychain', environment: 'Environment variable', nowhere: 'No key' }

function fieldsOf({ title, name, kind, baseUrl, keyVariable }: Preset) {
  const from = (keyVariable ? 'keychain' : 'nowhere') as keyof typeof keySources
  return {
    title,
    name,
    kind,
    baseUrl,
    from,
    apiKey: '',
    variable: keyVariable ?? '',
    region: '',
    project: '',
  }
}

function fieldsOfSaved({
  name,
  kind,
  baseUrl,
  key,
  region = '',
  project = '',
}: Provider): ReturnType<typeof fieldsOf> {
  return {
    title: name,
    name,
    kind,
    // That one follows from the region.
    baseUrl: /\.(amazonaws|googleapis)\.com$/.test(baseUrl) && region ? '' : baseUrl,
    region,
    project,
    from: key.from,
    apiKey: '',
    variable: key.from === 'environment' ? key.variable : '',
  }
}

export function ConnectModelDialog({ providerName }: { providerName?: string }) {
  const { providers } = useOverview()
  const saved = providers.find(({ name }) => name === providerName)
  const [fields, setFields] = useState(saved ? fieldsOfSaved(saved) : fieldsOf(presets[0]))
  const { busy, problem, run } = useAction()
  const { name, kind, baseUrl, from, apiKey, variable, region, project } = fields
  const edit = (change: Partial<typeof fields>) => setFields({ ...fields, ...change })

  async function connect() {
    if (from === 'keychain' && !apiKey.trim())
      throw invalidInput('Paste the key, or choose another place for it.')
    const key =
      from === 'keychain' ? { apiKey } : from === 'environment' ? { apiKeyEnv: variable.trim() } : {}
    const models = await host().models.connect({
      name: name.trim(),
      kind,
      baseUrl: baseUrl.trim() || undefined,
      region: region.trim() || undefined,
      project: project.trim() || undefined,
      ...key,
    })
    if (saved) closeDialog()
    else openDialog({ name: 'default-model', providerName: name.trim(), models })
  }

  const { nowhere: _none, ...keyedSources } = keySources
  const sources =
    kind === 'bedrock'
      ? { nowhere: 'My AWS login', ...keyedSources }
      : providerDefaults[kind].keyVariable
        ? keyedSources
        : keySources
  return (
    <FormDialog
      title={saved ? `Edit ${saved.name}` : 'Connect a model'}
      description="A hosted provider, your cloud, or a server on your own machine."
      onClose={closeDialog}
      onSubmit={() => run(connect)}
      submit={{ label: 'Connect', busy }}
    >
      {!saved && (
        <>
          <Segmented
            label="Provider"
            value={fields.title}
            options={Object.fromEntries(presets.map(({ title }) => [title, title]))}
            onChange={(title) =>
              setFields(fieldsOf(presets.find((preset) => preset.title === title) ?? presets[0]))
            }
          />
          <Field
            label="Name"
            value={name}
            onChange={(value) => edit({ name: value })}
            hint={
              providers.some((other) => other.name === name) && `This replaces the connection named ${name}.`
            }
          />
        </>
      )}
      {isCloud(kind) && (
        <Field
          label="Region"
          value={region}
          placeholder={kind === 'vertex' ? 'global' : 'AWS_REGION, or us-east-1'}
          onChange={(value) => edit({ region: value })}
        />
      )}
      <Field
        label="Address"
        value={baseUrl}
        placeholder={
          providerDefaults[kind].baseUrl ??
          (isCloud(kind)
            ? "The region's"
            : kind === 'azure'
              ? 'https://NAME.openai.azure.com'
              : 'http://127.0.0.1:8080/v1')
        }
        onChange={(value) => edit({ baseUrl: value })}
      />
      {kind === 'vertex' ? (
        <Field
          label="Project"
          value={project}
          placeholder="Your login's"
          hint="It uses the login from gcloud auth application-default login, or GOOGLE_APPLICATION_CREDENTIALS."
          onChange={(value) => edit({ project: value })}
        />
      ) : (
        <Segmented
          label="Where the key is kept"
          value={from}
          options={sources as typeof keySources}
          onChange={(value) => edit({ from: value })}
        />
      )}
      {from === 'keychain' && (
        <Field
          label="API key"
          type="password"
          value={apiKey}
          onChange={(value) => edit({ apiKey: value })}
          hint="Saved in the system keychain. Agents never see it."
        />
      )}
      {from === 'environment' && (
        <Field
          label="Variable name"
          value={variable}
          onChange={(value) => edit({ variable: value })}
          hint="Only the name is saved. Agents' commands do not get the variable."
        />
      )}
      <ProblemNote problem={problem} />
    </FormDialog>
  )
}
