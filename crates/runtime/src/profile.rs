//! One Hermes profile, with everything that the features share.

use std::any::Any;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use clew_hermes_files::config::{self, Config};
use clew_hermes_files::home::Home;
use clew_hermes_files::state::StateDb;
use clew_retrieval::Embedder;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::Value;

use crate::chain::Chain;
use crate::embedding::Embedding;
use crate::faults::Faults;
use crate::gate::Gate;
use crate::host::NoHost;
use crate::ledger::Ledger;
use crate::locks::Locks;
use crate::presence::Presence;
use crate::queue::Queue;
use crate::settings::{self, Definition, GeneralSettings, Settings, Sources, Written};
use crate::store::{Schema, Store};
use crate::topics::Outlines;
use crate::{Chat, Event, Host, Notify, PLUGIN, Turns, guard};

/// Creating one does no I/O: each part opens when it is first used.
pub struct Profile {
    home: Home,
    host: Arc<dyn Host>,
    state: StateDb,
    store: Arc<Store>,
    locks: Locks,
    presence: Presence,
    turns: Turns,
    inspecting: bool,
    pub(crate) settings: settings::Cache,
    pub(crate) embedding: Embedding,
    pub(crate) outlines: Outlines,
    extensions: Mutex<Vec<Box<dyn Any + Send>>>,
    announced: Mutex<Vec<(Chat, Event)>>,
    task_notify: Notify,
    catch_up_notify: Notify,
}

impl Profile {
    pub fn new(home: Home, host: Arc<dyn Host>) -> Arc<Self> {
        Self::build(home, host, false)
    }

    /// A view that writes nothing to the store and starts no Hermes.
    pub fn inspect(home: Home) -> Arc<Self> {
        Self::build(home, Arc::new(NoHost), true)
    }

    fn build(home: Home, host: Arc<dyn Host>, inspecting: bool) -> Arc<Self> {
        let data = home.plugin_data_dir(PLUGIN);
        let presence = Presence::new(home.clone());
        let locks = Locks::new(data.join("locks")).while_present(presence.clone());
        Arc::new(Self {
            host,
            state: StateDb::new(home.state_db()).with_thread_notes(data.join("threads.tsv")),
            store: Store::new(data.join("clew.db"), locks.clone(), inspecting).into(),
            turns: Turns::new(locks.clone()),
            locks,
            presence,
            inspecting,
            settings: settings::Cache::default(),
            embedding: Embedding::default(),
            outlines: Outlines::default(),
            extensions: Mutex::default(),
            announced: Mutex::default(),
            task_notify: Notify::default(),
            catch_up_notify: Notify::default(),
            home,
        })
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// Fails once the profile was renamed or deleted, or Clew was removed from it.
    pub fn ensure_present(&self) -> Result<()> {
        Ok(self.presence.check()?)
    }

    /// `plugin-data/clew`.
    pub fn data_dir(&self) -> PathBuf {
        self.home.plugin_data_dir(PLUGIN)
    }

    /// A place for data that can be rebuilt.
    pub fn index_dir(&self, name: &str) -> PathBuf {
        self.data_dir().join("index").join(name)
    }

    /// True under `doctor`, which must create and repair nothing.
    pub fn is_inspecting(&self) -> bool {
        self.inspecting
    }

    pub fn host(&self) -> &dyn Host {
        &*self.host
    }

    pub fn state(&self) -> &StateDb {
        &self.state
    }

    /// The profile's one value of a type from a later crate, such as a handle to shared state.
    /// `create` makes it on first use, and must not ask for an extension itself.
    pub fn extension<T: Any + Clone + Send>(&self, create: impl FnOnce() -> T) -> T {
        let mut extensions = guard(&self.extensions);
        extensions.iter().find_map(|it| it.downcast_ref::<T>()).cloned().unwrap_or_else(|| {
            let created = create();
            extensions.push(Box::new(created.clone()));
            created
        })
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// [`Self::store`], for an [extension](Self::extension) to keep.
    pub fn shared_store(&self) -> Arc<Store> {
        Arc::clone(&self.store)
    }

    /// A store in a file of its own under [`Self::data_dir`], for data too large for `clew.db`.
    pub fn store_in(&self, file: &str, schema: &'static Schema) -> Store {
        Store::of(schema, self.data_dir().join(file), self.locks.clone(), self.inspecting)
    }

    pub fn turns(&self) -> &Turns {
        &self.turns
    }

    pub fn queue(&self) -> Queue<'_> {
        Queue(self)
    }

    pub fn gate(&self) -> Gate<'_> {
        Gate(self)
    }

    pub fn ledger(&self) -> Ledger<'_> {
        Ledger(self)
    }

    pub fn chain(&self) -> Chain<'_> {
        Chain(self)
    }

    pub fn faults(&self) -> Faults<'_> {
        Faults(self)
    }

    /// Keeps other threads and processes from the same name until the result is dropped.
    pub fn lock(&self, name: &str) -> std::io::Result<impl Sized + use<>> {
        self.locks.exclusive(name)
    }

    pub(crate) fn locks(&self) -> &Locks {
        &self.locks
    }

    /// A section of settings as it is now. Cheap enough to ask on every use.
    pub fn settings<T: Settings>(&self) -> Arc<T> {
        self.settings.get(&self.home)
    }

    /// Hermes' config and variables as they are now.
    pub fn sources(&self) -> Arc<Sources> {
        self.settings.sources(&self.home)
    }

    /// Writes a checked value to `config.yaml`, where the user has put it if anywhere, or removes the setting from it.
    pub fn configure(&self, definition: &Definition, value: Option<&Value>) -> Result<()> {
        let config = Config::load(&self.home)?;
        let mut paths = Written::of(definition, &config).into_iter().map(|entry| entry.path());
        if let Some(value) = value {
            let key = definition.flat_key();
            let path = paths.next().unwrap_or_else(|| [&settings::ROOT[..], &[&key]].concat());
            config::set(&self.home, &path, value)?;
        }
        paths.try_for_each(|path| config::remove(&self.home, &path))?;
        self.settings.forget();
        Ok(())
    }

    /// `None` when Clew works by words alone.
    pub fn embedder(&self) -> Option<Arc<Embedder>> {
        let settings = self.settings::<GeneralSettings>();
        let model = settings.embeddings.then_some(&settings.embedding_model)?;
        self.embedding
            .get(model)
            .inspect_err(|error| self.faults().report("embedding model", error))
            .ok()?
    }

    /// The time in the user's zone, which is the one Hermes is set to.
    pub fn now(&self) -> ZonedDateTime {
        let sources = self.sources();
        let named = [
            sources.environment.get("HERMES_TIMEZONE"),
            sources.config.get(&["timezone"]).and_then(Value::as_str),
        ];
        let zone = named.into_iter().flatten().find_map(|name| TimeZone::get(name.trim()).ok());
        Timestamp::now().to_zoned_datetime(zone.unwrap_or_else(TimeZone::system))
    }

    /// Tells the other features, once the current call into this one has returned.
    pub fn announce(&self, chat: Chat, event: Event) {
        guard(&self.announced).push((chat, event));
    }

    pub fn take_announced(&self) -> Vec<(Chat, Event)> {
        std::mem::take(&mut guard(&self.announced))
    }

    /// Notified when a task may have become due.
    pub fn task_notify(&self) -> &Notify {
        &self.task_notify
    }

    /// Notify it to have [`Feature::catch_up`](crate::Feature::catch_up) called soon.
    pub fn catch_up_notify(&self) -> &Notify {
        &self.catch_up_notify
    }
}
