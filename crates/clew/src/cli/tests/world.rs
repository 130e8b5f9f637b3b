//! An engine on a scratch profile with an empty history.

use super::*;

pub const PDF_TOOLS: (&str, &str) = ("pdf-tools", "Merge, split and compress PDF files.");
pub const CALENDAR_SYNC: (&str, &str) =
    ("calendar-sync", "Add, move and cancel calendar events and meetings.");

pub struct World {
    pub scratch: Scratch,
    pub db: Fixture,
    pub engine: Arc<Engine>,
}

impl World {
    /// Each skill is a name and a description.
    pub fn with_skills(skills: &[(&str, &str)]) -> Self {
        Self::of(Scratch::new(), skills)
    }

    pub fn of(scratch: Scratch, skills: &[(&str, &str)]) -> Self {
        for (name, description) in skills {
            let skill = format!("---\nname: {name}\ndescription: {description}\n---\nSteps.");
            scratch.write(format!("skills/{name}/SKILL.md"), skill);
        }
        let db = Fixture::create(scratch.profile.state().path(), Layout::V22).unwrap();
        Self { engine: Engine::new(scratch.profile.clone()), scratch, db }
    }

    pub fn run(&self, command: &str) -> Value {
        query(&self.engine, &split(command)).unwrap()
    }
}
