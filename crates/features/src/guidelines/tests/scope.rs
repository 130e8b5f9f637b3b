use clew_conversation::Scope;
use clew_hermes_files::predecessors::evolve::Bucket;

use super::*;
use crate::guidelines::Edit;

#[test]
fn each_person_and_group_has_lessons_of_its_own() {
    let world = World::new();
    world.model_judges("same");
    let chats = [
        owner(),
        world.visitor("telegram", "7", None),
        world.visitor("discord", "7", None),
        world.visitor("telegram", "7", Some("team")),
    ];
    let content = |number: usize| format!("Deploy from branch{number}.");
    for (number, chat) in chats.iter().enumerate() {
        let rule = format!("Always deploy from branch{number}.");
        world.teach(&chat.session, &rule, &content(number));
    }

    assert_eq!(world.calls(), 4, "no lesson is compared with another scope's");
    for (number, chat) in chats.iter().enumerate() {
        assert_eq!(world.recalled(chat, "deploy it"), [content(number)]);
        let visible = world.guidelines.list(chat, &[]).unwrap().guidelines.len();
        assert_eq!(visible, if chat.scope.is_owner() { 4 } else { 1 });
    }
    let nobody = Chat { scope: Scope::Nobody, ..owner() };
    assert!(world.recalled(&nobody, "deploy it").is_empty());
    assert!(world.save(&nobody, "Use yarn.").is_err());
}

#[test]
fn others_can_neither_see_nor_change_a_lesson_and_only_the_owner_administers() {
    let world = World::new();
    let (guidelines, guest) = (&world.guidelines, &world.visitor("telegram", "7", None));
    let (owners, guests) = (&world.add(&owner(), "Use pnpm."), &world.add(guest, "Use yarn."));

    assert!(guidelines.show(guest, owners).is_err());
    assert!(guidelines.forget(guest, owners, false).is_err());
    assert_eq!(guidelines.show(guest, guests).unwrap().file, None);
    guidelines.forget(guest, guests, false).unwrap();
    let refusals = [
        guidelines.restore(guest, guests).err(),
        guidelines.approve(guest, guests).err(),
        guidelines.edit(guest, guests, &Edit::default()).err(),
        guidelines.plan_learning(guest, &Selection::default()).err(),
        guidelines.plan_tidying(guest).err(),
    ];
    assert!(
        refusals.into_iter().all(|refusal| refusal.unwrap().to_string().contains("only the owner"))
    );
}

#[test]
fn evolves_buckets_serve_those_they_were_made_for() {
    let world = World::new();
    world.scratch.set("owners", ["telegram:1"]);
    world.scratch.write(".env", "EVOLVE_SCOPE=user\n");
    for (bucket, content) in
        [(Bucket::user("7"), "Deploy on Mondays."), (Bucket::chat("team"), "Deploy at noon.")]
    {
        world.scratch.write(format!("evolve/{}", bucket.guideline("deploy")), content);
    }
    let owner_by_phone = world.visitor("telegram", "1", None);
    world.add(&owner_by_phone, "Deploy from main.");

    let recalled = |group| world.recalled(&world.visitor("telegram", "7", group), "deploy it");
    assert_eq!(recalled(None), ["Deploy on Mondays."]);
    assert_eq!(recalled(Some("team")), ["Deploy at noon."]);
    assert_eq!(world.recalled(&owner_by_phone, "deploy it"), ["Deploy from main."]);
    assert_eq!(world.recalled(&world.visitor("discord", "1", None), "deploy it"), [""; 0]);
    assert_eq!(world.recalled(&owner(), "deploy it"), [""; 0]);
    assert!(world.guidelines.show(&owner(), "deploy").unwrap_err().to_string().contains("several"));
}

#[test]
fn a_thread_keeps_its_own_lessons_when_it_joins_its_channel() {
    let world = World::new();
    let channel = world.visitor("discord", "7", Some("hall"));
    let mut apart = world.visitor("discord", "7", Some("side"));
    apart.origin.chat_type = Some("thread".into());
    let joined = Chat { scope: channel.scope.clone(), ..apart.clone() };

    world.add(&apart, "Deploy from trunk.");
    world.add(&joined, "Paint the fence green.");

    assert_eq!(world.recalled(&joined, "deploy it"), ["Deploy from trunk."]);
    assert_eq!(world.guidelines.list(&channel, &[]).unwrap().guidelines.len(), 1);
    assert_eq!(world.recalled(&channel, "paint the fence"), ["Paint the fence green."]);
}
