//! Whose lessons a chat is given, and where its own go.
//!
//! Evolve names a bucket after an id alone, and ids repeat across platforms. So a lesson that Clew
//! puts into a user's or a chat's bucket also names its scope.

use clew_conversation::{Origin, Scope};
use clew_hermes_files::predecessors::evolve::{Bucket, Entity, EntityPath};

use super::settings::Partition;

const SCOPE_KEY: &str = "scope";

#[derive(Clone, Debug)]
pub struct Audience {
    scope: Scope,
    /// Those it reads. New lessons go into the first.
    buckets: Vec<Bucket>,
    /// What a thread's lessons name if they are from before it shared its channel's.
    thread: Option<Scope>,
}

/// Whom a lesson is for, as one string: its bucket, and the scope that it names.
pub fn label(path: &EntityPath, entity: &Entity) -> String {
    format!("{}\n{}", path.bucket().name(), named_scope(entity).unwrap_or_default())
}

pub fn named_scope(entity: &Entity) -> Option<&str> {
    // A hand-written file may use the key for something else, such as `scope: frontend`.
    entity.get(SCOPE_KEY).filter(|scope| scope.parse::<Scope>().is_ok())
}

impl Audience {
    pub fn new(scope: &Scope, origin: &Origin, partition: Partition) -> Self {
        let given =
            |id: &Option<String>| id.clone().filter(|id| !id.is_empty() && !origin.is_local());
        let (shared, user_id) = match scope {
            Scope::Owner => (Some(Bucket::shared()), given(&origin.user_id)),
            Scope::Person { user_id, .. } => (None, Some(user_id.clone())),
            Scope::Group { chat_id, .. } => {
                let thread = origin.thread().filter(|thread| thread != chat_id);
                let buckets = [&**chat_id].into_iter().chain(thread).map(Bucket::chat).collect();
                return Self { scope: scope.clone(), buckets, thread: origin.thread_scope() };
            }
            Scope::Nobody => {
                return Self { scope: Scope::Nobody, buckets: Vec::new(), thread: None };
            }
        };
        // A chat id without a sender is no direct message: it may be a cron job's.
        let chat = given(&origin.user_id).and(given(&origin.chat_id)).map(|id| Bucket::chat(&id));
        let user = user_id.map(|id| Bucket::user(&id));
        let buckets = match partition {
            Partition::Global => [shared, user, chat],
            Partition::User => [user, shared, chat],
            Partition::Chat => [chat, shared, user],
        };
        Self {
            scope: scope.clone(),
            buckets: buckets.into_iter().flatten().collect(),
            thread: None,
        }
    }

    pub fn is_owner(&self) -> bool {
        self.scope.is_owner()
    }

    /// `None` for a caller who is not identified.
    pub fn home(&self) -> Option<&Bucket> {
        self.buckets.first()
    }

    /// Whether a lesson with this [`label`] is recalled here. The owner may look at other people's
    /// lessons, but is not steered by them.
    pub fn is_given(&self, label: &str) -> bool {
        label.rsplit_once('\n').is_some_and(|(bucket, scope)| {
            self.buckets.iter().any(|own| own.name() == bucket)
                && (scope.is_empty()
                    || self.thread.iter().chain([&self.scope]).any(|own| own.to_string() == scope))
        })
    }

    /// Whether it is given the lessons that the other writes.
    pub fn reads_from(&self, other: &Self) -> bool {
        other.home().is_some_and(|home| self.buckets.contains(home))
    }

    pub fn may_see(&self, path: &EntityPath, entity: &Entity) -> bool {
        self.is_owner() || self.is_given(&label(path, entity))
    }

    /// Marks a new lesson as this audience's.
    pub fn sign(&self, entity: &mut Entity) {
        if self.home() != Some(&Bucket::shared()) {
            entity.set(SCOPE_KEY, &self.scope.to_string());
        }
    }
}
