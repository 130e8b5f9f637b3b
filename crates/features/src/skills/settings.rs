//! The settings of skill routing.

use clew_hermes_files::predecessors::skill_router::MATRIX_PATH;

clew_runtime::settings! {
    pub struct SkillSettings in "skills" {
        /// Whether to name fitting skills to the model.
        enabled: bool = true;
        /// The most skills named on a turn. Those that you name or the matrix requires raise it to 6.
        max_suggestions: usize = 3, range(1, 6);
        /// How likely it must be that a skill is apt. Raise it for fewer suggestions.
        threshold: f64 = 0.38, range(0.01, 0.99);
        /// Whether a first request without a match gets a short reminder that skills exist.
        first_turn_hint: bool = true;
        /// The routing matrix, relative to the profile.
        matrix_path: String = MATRIX_PATH.into(), variable("SKILL_ROUTER_MATRIX_PATH");
        /// Whether "keep going" is routed by the running task, the last reply and tool results.
        context_rescue: bool = true, variable("SKILL_ROUTER_CONTEXT_RESCUE");
        /// Seconds for which the last reply and tool results count as recent.
        session_ttl: f64 = 3600.0, clamp(0, 604_800), variable("SKILL_ROUTER_SESSION_TTL");
        /// Seconds after which a turn looks for changed skill files. 0 looks on every turn.
        scan_ttl: f64 = 2.0, clamp(0, 86_400), variable("SKILL_ROUTER_SCAN_TTL");
        /// Seconds after which Hermes is asked for its list of skills again, if no file has changed.
        visibility_ttl: f64 = 60.0, clamp(0, 86_400), variable("SKILL_ROUTER_VISIBILITY_TTL");
        /// Whether routing learns from the skills that the agent loads, ignores or does without.
        learning: bool = true, variable("SKILL_ROUTER_V2_OUTPUT_LEARNING"),
            variable("SKILL_ROUTER_OUTPUT_LEARNING"), host_key("skill_router.output_learning");
    }
}
