use super::*;

const MAIN: &str = "Deploy from main.";
const RELEASE: &str = "Deploy from release.";

#[test]
fn duplicates_merge_and_add_to_the_evidence() {
    let world = World::new();
    world.model_judges("same");
    world.teach("a", "No, use pnpm.", "Use pnpm.");
    world.teach("b", "Always pnpm, please.", "Always use pnpm!");
    assert_eq!(world.calls(), 2, "the same words need no comparison");

    world.teach("c", "No, install with pnpm.", "Install with pnpm.");
    world.teach("d", "Wrong, install with pnpm.", "Install with pnpm.");

    assert_eq!(world.files(), ["use-pnpm"]);
    assert_eq!((world.support("use-pnpm"), world.calls()), (4, 5));
}

#[test]
fn a_denial_is_never_merged_even_if_the_model_says_so() {
    let world = World::with_model();
    world.model_judges("same");
    world.teach("a", "No, use pnpm.", "Use pnpm.");

    world.teach("b", "Do not use pnpm.", "Do not use pnpm.");

    assert_eq!(world.files(), ["do-not-use-pnpm", "use-pnpm"]);
}

#[test]
fn a_contradiction_supersedes_the_old_lesson_which_stays_in_the_history() {
    let world = World::new();
    world.model_judges("conflict");
    world.teach("a", "Always deploy from main.", MAIN);

    world.teach("b", "No, deploy from release now.", RELEASE);

    assert_eq!(world.recalled(&owner(), "deploy it"), [RELEASE]);
    let details = world.guidelines.show(&owner(), "deploy-from-release").unwrap();
    assert_eq!(details.replaces[0].content, MAIN);

    world.teach("c", "Wrong, deploy from main again.", MAIN);
    assert_eq!(world.files(), ["deploy-from-main"]);
    assert_eq!(world.listed(Standing::Superseded), [RELEASE]);
}

#[test]
fn an_old_chat_that_is_mined_late_does_not_undo_a_newer_rule() {
    let world = World::new();
    world.model_judges("conflict");
    world.history.add_turn("old", "Hello", "Hi").unwrap();
    world.history.add_turn("old", "Always deploy from main.", "Done.").unwrap();
    world.teach("new", "No, deploy from release now.", RELEASE);

    world.model_finds(&[lesson(MAIN, 2, "deploy from main")]);
    world.mine();
    assert_eq!(world.listed(Standing::Active), [RELEASE]);
    assert_eq!(world.listed(Standing::Superseded), [MAIN]);
}

#[test]
fn a_lesson_under_review_changes_nothing_until_it_is_approved() {
    let world = World::new();
    world.scratch.set("guidelines.review", true);
    world.model_judges("conflict");
    world.add(&owner(), MAIN);
    world.work();

    world.teach("a", "No, deploy from staging.", "Deploy from staging.");
    world.guidelines.forget(&owner(), "deploy-from-staging", false).unwrap();
    world.teach("b", "No, deploy from release now.", RELEASE);
    assert_eq!(world.recalled(&owner(), "deploy it"), [MAIN]);
    assert_eq!(world.listed(Standing::Pending), [RELEASE]);
    assert_eq!(world.save(&owner(), "Give weights in grams.").unwrap()["status"], "pending");

    world.guidelines.approve(&owner(), "deploy-from-release").unwrap();
    assert_eq!(world.recalled(&owner(), "deploy it"), [RELEASE]);
}

#[test]
fn the_model_can_tell_that_memory_says_it_in_other_words() {
    let world = World::with_model();
    world.scratch.write("memories/USER.md", "The user follows a strict vegan diet.");
    world.model_judges("same");

    let said = "No, I am vegan, no animal products.";
    world.teach("a", said, "The user is vegan and eats no animal products.");

    assert_eq!((world.files().len(), world.calls()), (0, 2));
}

#[test]
fn tidying_merges_the_duplicates_that_evolve_left() {
    let world = World::new();
    world.model_judges("same");
    for (stem, content) in
        [("a", "Use pnpm."), ("b", "Install with pnpm."), ("c", "use pnpm"), ("d", MAIN)]
    {
        world.file(stem, "", content);
    }
    world.work();
    assert_eq!(world.files().len(), 4, "nothing is merged unasked");

    let tidying = world.guidelines.plan_tidying(&owner()).unwrap();
    world.guidelines.start_tidying(&tidying).unwrap();
    world.work();

    assert_eq!((tidying.guidelines(), world.files()), (2, vec!["a".into(), "d".into()]));
}

#[test]
fn lessons_with_other_numbers_are_not_merged_even_if_the_model_says_so() {
    let world = World::new();
    world.model_judges("same");
    for content in ["Indent code by 2 spaces.", "Indent code by 4 spaces.", "Indent by 2 spaces."] {
        world.add(&owner(), content);
    }

    world.work();

    assert_eq!(world.files(), ["indent-code-by-2-spaces", "indent-code-by-4-spaces"]);
}

#[test]
fn an_objection_brings_two_unlike_lessons_together() {
    let world = World::new();
    world.model_judges("conflict");
    world.add(&owner(), "Use pnpm.");
    let advice = world.advice(&owner(), "pnpm", &[]);
    let objection = json!({"guideline": 1, "turn": 2, "quote": "we use yarn"});
    world.script.lock().unwrap().0 =
        json!({"guidelines": [lesson("Use yarn.", 2, "we use yarn")], "disputed": [objection]});

    world.append("a", [Row::user("Add lodash.").injected(&advice), Row::assistant("Ran pnpm.")]);
    world.say("a", &["No, we use yarn now."]);
    world.close("a");

    assert_eq!(world.files(), ["use-yarn"]);
}
