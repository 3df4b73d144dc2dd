//! Every GraphQL operation that Bellows sends. A test checks each against Linear's schema.

pub const ISSUE: &str = r#"
query Issue($id: String!) {
  issue(id: $id) {
    id identifier title description url priority trashed archivedAt
    state { id name type }
    team { id key }
    project { name }
    labels(first: 50) { nodes { name } pageInfo { hasNextPage endCursor } }
    inverseRelations(first: 50) {
      nodes { type issue { identifier trashed archivedAt state { id name type } } }
      pageInfo { hasNextPage endCursor }
    }
  }
}"#;

pub const LABELS: &str = r#"
query Labels($id: String!, $after: String) {
  issue(id: $id) {
    labels(first: 50, after: $after) { nodes { name } pageInfo { hasNextPage endCursor } }
  }
}"#;

pub const RELATIONS: &str = r#"
query Relations($id: String!, $after: String) {
  issue(id: $id) {
    inverseRelations(first: 50, after: $after) {
      nodes { type issue { identifier trashed archivedAt state { id name type } } }
      pageInfo { hasNextPage endCursor }
    }
  }
}"#;

pub const ISSUES_IN_STATE: &str = r#"
query IssuesInState($team: String!, $state: String!, $after: String) {
  issues(
    first: 100
    after: $after
    filter: { team: { key: { eqIgnoreCase: $team } }, state: { name: { eqIgnoreCase: $state } } }
  ) {
    nodes { id priority createdAt trashed archivedAt }
    pageInfo { hasNextPage endCursor }
  }
}"#;

pub const STANDING: &str = r#"
query Standing($id: String!) {
  issue(id: $id) {
    trashed archivedAt
    state { id name type }
    team { id states(first: 50) { nodes { id name type } pageInfo { hasNextPage endCursor } } }
  }
}"#;

pub const STATES: &str = r#"
query States($id: String!, $after: String) {
  team(id: $id) {
    states(first: 50, after: $after) { nodes { id name type } pageInfo { hasNextPage endCursor } }
  }
}"#;

pub const MOVE_ISSUE: &str = r#"
mutation MoveIssue($id: String!, $input: IssueUpdateInput!) {
  issueUpdate(id: $id, input: $input) { success }
}"#;

pub const CREATE_ISSUE: &str = r#"
mutation CreateIssue($input: IssueCreateInput!) {
  issueCreate(input: $input) { success issue { identifier url } }
}"#;

pub const ISSUE_LINK: &str = r#"
query IssueLink($id: String!) {
  issue(id: $id) { identifier url }
}"#;

pub const RELATE_ISSUES: &str = r#"
mutation RelateIssues($input: IssueRelationCreateInput!) {
  issueRelationCreate(input: $input) { success }
}"#;

pub const ATTACH: &str = r#"
mutation Attach($input: AttachmentCreateInput!) {
  attachmentCreate(input: $input) { success }
}"#;

pub const COMMENTS: &str = r#"
query Comments($id: String!, $after: String) {
  issue(id: $id) {
    comments(first: 100, after: $after) {
      nodes { id body createdAt editedAt user { id } }
      pageInfo { hasNextPage endCursor }
    }
  }
}"#;

pub const CREATE_COMMENT: &str = r#"
mutation CreateComment($input: CommentCreateInput!) {
  commentCreate(input: $input) { success comment { id createdAt } }
}"#;

pub const UPDATE_COMMENT: &str = r#"
mutation UpdateComment($id: String!, $input: CommentUpdateInput!) {
  commentUpdate(id: $id, input: $input) { success comment { id createdAt } }
}"#;

pub const REACT: &str = r#"
mutation React($input: ReactionCreateInput!) {
  reactionCreate(input: $input) { success }
}"#;

pub const MEMBER: &str = r#"
query Member($id: String!) {
  user(id: $id) { name email active guest app }
}"#;

pub const CONTEXT: &str = r#"
query Context($id: String!, $after: String) {
  issue(id: $id) {
    parent { identifier title description }
    comments(first: 100, after: $after) {
      nodes { id body createdAt user { name email active guest app } }
      pageInfo { hasNextPage endCursor }
    }
  }
}"#;

pub const CREATE_ACTIVITY: &str = r#"
mutation CreateActivity($input: AgentActivityCreateInput!) {
  agentActivityCreate(input: $input) { success agentActivity { id createdAt } }
}"#;

pub const ACTIVITY: &str = r#"
query Activity($id: String!) {
  agentActivity(id: $id) { id createdAt }
}"#;

pub const UPDATE_SESSION: &str = r#"
mutation UpdateSession($id: String!, $input: AgentSessionUpdateInput!) {
  agentSessionUpdate(id: $id, input: $input) { success }
}"#;

pub const VIEWER: &str = r#"
query Viewer {
  viewer { name admin }
}"#;

pub const TEAMS: &str = r#"
query Teams($after: String) {
  teams(first: 100, after: $after) { nodes { id key } pageInfo { hasNextPage endCursor } }
}"#;

pub const AUTOMATIONS: &str = r#"
query Automations($id: String!, $after: String) {
  team(id: $id) {
    gitAutomationStates(first: 50, after: $after) {
      nodes { event state { id name type } }
      pageInfo { hasNextPage endCursor }
    }
  }
}"#;

pub const CREATE_STATE: &str = r#"
mutation CreateState($input: WorkflowStateCreateInput!) {
  workflowStateCreate(input: $input) { success }
}"#;

pub const WEBHOOKS: &str = r#"
query Webhooks($after: String) {
  webhooks(first: 50, after: $after) {
    nodes { id url enabled resourceTypes team { id key } }
    pageInfo { hasNextPage endCursor }
  }
}"#;

pub const CREATE_WEBHOOK: &str = r#"
mutation CreateWebhook($input: WebhookCreateInput!) {
  webhookCreate(input: $input) { success }
}"#;

pub const UPDATE_WEBHOOK: &str = r#"
mutation UpdateWebhook($id: String!, $input: WebhookUpdateInput!) {
  webhookUpdate(id: $id, input: $input) { success }
}"#;
