//! The plans and results of `setup` and `uninstall`.

use clew_hermes_files::home::Home;
use clew_runtime::PLUGIN;

use super::style::{bold, count, good, highlight};
use super::{join_lines, sources};
use crate::cli::grammar::setup::{InstallArgs, UninstallArgs};
use crate::setup::{InstallPlan, Installed, Takeover, UninstallPlan, program};

pub const UNINSTALLED: &str =
    "Clew is removed. Restart Hermes. Your chats, titles and guideline files stay as they are.";

pub fn install_plan(plan: &InstallPlan, args: &InstallArgs) -> String {
    let (home, model) = (&plan.home, plan.missing_model.as_ref().filter(|_| !args.no_embeddings));
    let steps = [
        Some(format!("copy the program to {}", program(home).display())),
        plan.link.as_ref().map(|link| format!("link it as {}", link.display())),
        Some(format!("write the plugin to {}", home.plugin_dir(PLUGIN).display())),
        (!plan.is_enabled).then(|| "enable it in config.yaml, keeping your comments".into()),
        model.map(|model| format!("download the embedding model {model}")),
        Some(format!("index your chats into {}", home.plugin_data_dir(PLUGIN).display())),
    ];
    let takeovers = plan.predecessors.iter().map(|(found, is_running)| {
        let offers = *is_running && !args.keep_predecessors;
        let then = if offers { ", and offer to disable it" } else { "" };
        format!("take over the settings and data of {}{then}", found.plugin)
    });
    step_list(home, "setup", steps.into_iter().flatten().chain(takeovers))
}

pub fn plan_alone(plan: &InstallPlan, args: &InstallArgs) -> String {
    let model = plan.missing_model.as_ref().filter(|_| !args.no_embeddings);
    let data = plan.home.plugin_data_dir(PLUGIN);
    let steps = model.map(|model| format!("download the embedding model {model}")).into_iter();
    let steps = steps.chain([format!("index the chats that you add into {}", data.display())]);
    let steps = step_list(&plan.home, "setup", steps);
    format!("Hermes was not found, so Clew is set up for other agents alone.\n{steps}")
}

pub fn installed_alone(profile: &Installed) -> String {
    let mut lines: Vec<_> = profile.warnings.iter().map(highlight).collect();
    lines.extend(profile.sources_found.iter().map(sources::not_added));
    lines.push(format!(
        "{} Try `clew index`, then `clew search`. If you install Hermes, run `clew setup` again.",
        good("Clew is set up.")
    ));
    join_lines(lines)
}

pub fn uninstall_plan(
    UninstallPlan { home, record }: &UninstallPlan,
    args: &UninstallArgs,
) -> String {
    let (plugin, data) = (home.plugin_dir(PLUGIN), home.plugin_data_dir(PLUGIN));
    let mut steps = vec![format!("remove {} and {}", plugin.display(), program(home).display())];
    steps.extend(record.disabled.iter().map(|plugin| format!("enable {plugin} again")));
    let verb = if args.purge { "delete" } else { "keep" };
    steps.push(format!("{verb} Clew's settings and {}", data.display()));
    step_list(home, "uninstall", steps.into_iter())
}

fn step_list(home: &Home, command: &str, steps: impl Iterator<Item = String>) -> String {
    let heading = bold(format!("In the profile {}, {command} will:", home.profile_name()));
    join_lines([heading].into_iter().chain(steps.map(|step| format!("  • {step}"))))
}

pub fn takeover(step: Takeover) -> String {
    match step {
        Takeover::Copied { data, settings: 0, .. } if data.is_empty() => String::new(),
        Takeover::Copied { plugin, mut data, settings } => {
            data.extend((settings > 0).then(|| count(settings, "setting")));
            format!("From {plugin}: {}", data.join("; "))
        }
        Takeover::Disabled { plugin } => format!("Disabled {plugin}; its files are untouched."),
    }
}

pub fn installed(profiles: &[Installed], is_on_path: bool, missing_elsewhere: bool) -> String {
    let command = if is_on_path { "clew" } else { "hermes clew" };
    let mut lines: Vec<_> =
        profiles.iter().flat_map(|profile| &profile.warnings).map(highlight).collect();
    lines.extend(profiles.iter().flat_map(|it| &it.sources_found).map(sources::not_added));
    let offers = profiles.iter().filter_map(|profile| profile.compact_skills.as_ref());
    lines.extend(offers.filter(|offer| offer.accepted.is_none()).map(|offer| {
        format!(
            "In the profile {}, `{command} config skills.index compact` would save about {} tokens in every request.",
            offer.profile, offer.saved_tokens
        )
    }));
    lines.extend(profiles.iter().find_map(|it| it.replaced.as_ref()).map(|old| {
        highlight(format!(
            "Whatever is running keeps Clew {old} until you restart it: open chats, your editor, \
             the desktop app, `hermes dashboard`, and the gateway (`hermes gateway restart`)."
        ))
    }));
    lines.push(format!(
        "{} Restart Hermes, then try `/clew` in a chat or `{command} status` here.",
        good("Clew is set up.")
    ));
    if missing_elsewhere {
        lines.push(format!("Other profiles do not have it yet: `{command} setup --all-profiles`."));
    }
    lines.join("\n")
}
