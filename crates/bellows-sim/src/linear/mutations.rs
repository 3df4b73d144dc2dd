//! The fields of `Mutation`.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use uuid::Uuid;

use super::State;
use super::error::Result;
use super::execute::unknown_field;
use super::graph::{Found, Node, leaf};
use super::query::Field;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Create<T> {
    input: T,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Update<Id, T> {
    id: Id,
    input: T,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct IssueEdit {
    state_id: Uuid,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CommentEdit {
    body: String,
}

fn input<T: DeserializeOwned>(field: &Field) -> Result<T> {
    field.arguments().map(|Create { input }| input)
}

impl State {
    pub(super) fn mutate(&mut self, field: &Field) -> Result<Value> {
        let user = self.caller;
        match field.name.as_str() {
            "issueCreate" => {
                let id = self.create_issue(user, input(field)?, |_| {})?;
                return self.payload(field, Some(("issue", Node::Issue(self.issue_by_id(id)?))));
            }
            "issueUpdate" => {
                let Update::<String, IssueEdit> { id, input } = field.arguments()?;
                self.set_state(user, &id, input.state_id)?;
            }
            "commentCreate" => {
                let id = self.create_comment(user, input(field)?)?;
                return self.comment_payload(field, id);
            }
            "commentUpdate" => {
                let Update { id, input: CommentEdit { body } } = field.arguments()?;
                self.update_comment(user, id, &body)?;
                return self.comment_payload(field, id);
            }
            "agentActivityCreate" => {
                let activity = self.create_activity(input(field)?)?;
                return self.payload(field, Some(("agentActivity", Node::Activity(&activity))));
            }
            "agentSessionUpdate" => {
                let Update { id, input } = field.arguments()?;
                self.update_session(id, input)?;
            }
            "attachmentCreate" => self.attach(input(field)?)?,
            "reactionCreate" => self.react(user, input(field)?)?,
            "issueRelationCreate" => self.relate(input(field)?)?,
            "workflowStateCreate" => self.create_state(input(field)?)?,
            "webhookCreate" => self.save_webhook(None, input(field)?)?,
            "webhookUpdate" => {
                let Update { id, input } = field.arguments()?;
                self.save_webhook(Some(id), input)?;
            }
            _ => return Err(unknown_field(field)),
        }
        self.payload(field, None)
    }

    fn comment_payload(&self, field: &Field, id: Uuid) -> Result<Value> {
        self.payload(field, Some(("comment", Node::Comment(self.find_comment(id)?))))
    }

    fn payload(&self, field: &Field, entity: Option<(&'static str, Node)>) -> Result<Value> {
        let mut fields = vec![("success", leaf(true))];
        fields.extend(entity.map(|(key, node)| (key, Found::Node(node))));
        self.project(&Found::Record(fields), field)
    }
}
