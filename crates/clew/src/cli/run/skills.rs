//! `clew skills`.

use std::mem;

use anyhow::Result;
use clew_conversation::speech;
use clew_features::skills::{LOCAL, Route, Silence, Skills, Verdict};

use super::{Invocation, Response, indexing};
use crate::cli::grammar::skills::{Action, Platform};

pub fn run(invocation: &Invocation, action: Action) -> Result<Response> {
    let skills = &invocation.features().skills;
    Ok(match action {
        Action::Route { text, explain, batch, platform } => {
            let platform = platform_name(invocation, platform);
            indexing::before_routing(invocation, &platform)?;
            let decide = if explain { Skills::explain } else { Skills::route };
            invocation.answer(&text.join(" "), batch, |text| {
                let mut route = decide(skills, text, &platform, &invocation.chat.scope)?;
                drop_wrong(invocation, &mut route, text);
                let explanation = explain.then(|| mem::take(&mut route.explanation));
                Ok(Response::Route { route, explanation })
            })?
        }
        Action::List(platform) => {
            let list = skills.list(&platform_name(invocation, platform));
            Response::Skills(list.with_record(&skills.stats(0)?))
        }
        Action::Audit { limit, platform } => {
            let _progress = invocation.progress("Reading skills");
            let clutter = skills.clutter(&platform_name(invocation, platform))?.into();
            Response::SkillAudit { clutter, limit }
        }
        Action::Stats { limit } => Response::SkillStats(skills.stats(limit)?.into()),
        Action::Reset { audit } => Response::SkillsReset { forgotten: skills.reset(audit)?, audit },
    })
}

/// As a turn does, with the hints that the user marked as wrong.
fn drop_wrong(invocation: &Invocation, route: &mut Route, text: &str) {
    let (hints, typed) = (invocation.engine.hints(), speech::typed(text));
    for wrong in route.skills.extract_if(.., |it| hints.is_wrong("skill", &it.name, &typed)) {
        for it in route.explanation.considered.iter_mut().filter(|it| it.name == wrong.name) {
            it.verdict = Verdict::Negated;
            it.reason = "you marked it as wrong for a request like this".into();
        }
    }
    route.silence = route.silence.or(route.skills.is_empty().then_some(Silence::NoMatch));
}

fn platform_name(invocation: &Invocation, Platform { platform }: Platform) -> String {
    let own = Some(&invocation.chat.origin.platform).filter(|own| !own.is_empty());
    platform.as_ref().or(own).map_or(LOCAL.to_owned(), |name| name.to_lowercase())
}
