// What the GitLab stand-in answers. A test compiles this file against the types of GitLab's client.
import type {
  DiscussionNoteSchema,
  ExpandedMergeRequestSchema,
  ExpandedPipelineSchema,
  IssueSchema,
  JobSchema,
  LabelEventSchema,
  MergeRequestLevelMergeRequestApprovalSchema,
  ProjectSchema,
  SimpleMemberSchema,
  SimpleUserSchema,
} from '@gitbeaker/core'

/** Some of a type's fields, and no others. The client's own types let any name through. */
type Some<Schema> = Schema extends (infer Item)[]
  ? Some<Item>[]
  : Schema extends object
    ? { [Key in keyof Schema as string extends Key ? never : Key]?: Some<Schema[Key]> }
    : Schema

type Request = Some<ExpandedMergeRequestSchema>

export const USERS = ['dev', 'reviewer', 'guest']

export const user = (username: string): Some<SimpleUserSchema> => ({
  id: USERS.indexOf(username) + 1,
  username,
})

export const member = (username: string): Some<SimpleMemberSchema> => ({
  ...user(username),
  access_level: username === 'guest' ? 20 : 30,
})

export const project = (id: number, path: string): Some<ProjectSchema> => ({
  id,
  path_with_namespace: path,
  default_branch: 'main',
  merge_method: 'merge',
  squash_option: 'default_off',
  permissions: { group_access: { access_level: 30 } },
})

// The client's type lacks `project_id`, which the API documents.
export const pipeline = (
  sha: string,
  status: ExpandedPipelineSchema['status'],
): Some<ExpandedPipelineSchema> & { project_id: number } => ({
  id: 9,
  project_id: 1,
  ref: 'branch',
  web_url: 'https://gitlab.com/pipelines/9',
  sha,
  status,
})

export const job = (id: number, name: string, status: string, allow_failure = false): Some<JobSchema> => ({
  id,
  name,
  status,
  allow_failure,
})

export const mergeRequest = (of: {
  iid: number
  url: string
  title: string
  description: string
  source: string
  sourceProject: number
  target: string
  sha: string
  status: Request['detailed_merge_status']
  pipeline: Request['head_pipeline']
  reviewers: string[]
  labels: string[]
  isAutomatic: boolean
  merged?: string
}): Request => ({
  iid: of.iid,
  web_url: `${of.url}/-/merge_requests/${of.iid}`,
  title: of.title,
  description: of.description,
  draft: of.title.startsWith('Draft:'),
  state: of.merged ? 'merged' : 'opened',
  source_branch: of.source,
  target_branch: of.target,
  source_project_id: of.sourceProject,
  target_project_id: 1,
  sha: of.sha,
  merge_commit_sha: of.merged ?? null,
  squash_commit_sha: null,
  has_conflicts: false,
  detailed_merge_status: of.status,
  merge_when_pipeline_succeeds: of.isAutomatic,
  head_pipeline: of.pipeline,
  reviewers: of.reviewers.map(user),
  labels: of.labels,
  user: { can_merge: true },
})

export const approvals = (
  required: number,
  by: string[],
): Some<MergeRequestLevelMergeRequestApprovalSchema> => ({
  approvals_required: required,
  approvals_left: Math.max(0, required - by.length),
  approved_by: by.map((username) => ({ user: user(username) })),
})

// The client's type lacks `resolved`, and takes a line's number for a string. Both are as the API documents.
export const note = (
  id: number,
  [author, body, system = false]: [string, string, boolean?],
  on: { line?: number; resolved?: boolean },
): Some<DiscussionNoteSchema> & { resolved: boolean; position?: { new_path: string; new_line: number } } => ({
  id,
  body,
  system,
  author: user(author),
  resolvable: !system,
  resolved: on.resolved ?? false,
  position: on.line ? { new_path: 'feature.txt', new_line: on.line } : undefined,
})

export const issue = (iid: number, url: string, title: string): Some<IssueSchema> => ({
  iid,
  web_url: `${url}/-/issues/${iid}`,
  title,
  description: '',
})

export const labelEvent = (name: string, by: string, at: Date): Some<LabelEventSchema> => ({
  action: 'add',
  label: { name },
  user: user(by),
  created_at: at.toISOString(),
})
