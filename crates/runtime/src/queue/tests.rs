use anyhow::anyhow;
use clew_hermes_files::failpoint::at_every_step;

use super::*;
use crate::fixtures::Scratch;
use crate::gate::GateError;

const TITLES: &[&str] = &["titles"];

fn task(key: &str) -> NewTask<'_> {
    NewTask { feature: "titles", kind: "evaluate", key, ..NewTask::default() }
}

#[test]
fn four_engines_run_each_task_once() {
    let scratch = Scratch::new();
    let keys: Vec<_> = (0..60).map(|number| format!("{number:02}")).collect();
    keys.iter().for_each(|key| scratch.profile.queue().push(&task(key)).unwrap());

    let run_all = || {
        let engine = scratch.another_engine();
        let claims = std::iter::from_fn(|| engine.queue().claim(TITLES).unwrap());
        claims.map(|task| task.commit(|_| Ok(task.key.clone())).unwrap()).collect::<Vec<_>>()
    };
    let mut done = std::thread::scope(|threads| {
        [(); 4].map(|()| threads.spawn(run_all)).map(|thread| thread.join().unwrap()).concat()
    });

    done.sort();
    assert_eq!(done, keys);
}

#[test]
fn a_dead_runners_task_is_taken_over_at_once_but_not_for_ever() {
    let scratch = Scratch::new();
    let queue = scratch.profile.queue();
    queue.push(&task("a")).unwrap();

    let running = queue.claim(TITLES).unwrap();
    assert!(queue.claim(TITLES).unwrap().is_none());
    drop(running);

    let takeovers = std::iter::from_fn(|| queue.claim(TITLES).unwrap().map(drop)).take(100).count();
    assert_eq!(takeovers, 5);
    assert_eq!(queue.list().unwrap()[0].due, None);
}

#[test]
fn a_runner_whose_lease_ran_out_cannot_commit() {
    let scratch = Scratch::new();
    let queue = scratch.profile.queue();
    queue.push(&task("a")).unwrap();
    let slow = queue.claim(TITLES).unwrap().unwrap();
    scratch
        .profile
        .store()
        .write(|change| Ok(change.execute("UPDATE tasks SET lease_until = 0", [])?))
        .unwrap();

    let successor = queue.claim(TITLES).unwrap().unwrap();

    assert!(slow.commit(|_| Ok(())).unwrap_err().is::<LeaseLost>());
    successor.commit(|_| Ok(())).unwrap();
    assert!(queue.list().unwrap().is_empty());
}

#[test]
fn a_task_asked_for_while_it_runs_runs_again() {
    let scratch = Scratch::new();
    let queue = scratch.profile.queue();
    queue.push(&task("a")).unwrap();
    let running = queue.claim(TITLES).unwrap().unwrap();

    queue.push(&NewTask { payload: 2.into(), ..task("a") }).unwrap();
    running.settle(&Ok(())).unwrap();

    assert_eq!(queue.claim(TITLES).unwrap().unwrap().payload, 2);
}

#[test]
fn a_failure_backs_off_even_when_asked_for_again_and_waiting_costs_no_attempt() {
    let scratch = Scratch::new();
    let queue = scratch.profile.queue();
    for (key, error) in
        [("failed", anyhow!("HTTP 500")), ("waiting", GateError::TurnInProgress.into())]
    {
        queue.push(&task(key)).unwrap();
        queue.claim(TITLES).unwrap().unwrap().settle(&Err(error)).unwrap();
    }
    queue.push(&task("failed")).unwrap();

    let states: Vec<_> =
        queue.list().unwrap().into_iter().map(|task| (task.attempts, task.last_error)).collect();
    assert_eq!(states, [(1, Some("HTTP 500".into())), (0, None)]);
    assert!(queue.claim(TITLES).unwrap().is_none_or(|task| task.key == "waiting"));

    queue.retry_failed().unwrap();
    queue.cancel("titles", "evaluate", "waiting").unwrap();
    assert_eq!(queue.claim(TITLES).unwrap().unwrap().key, "failed");
}

#[test]
fn a_task_is_applied_once_whichever_step_fails() {
    at_every_step(|breakage| {
        let scratch = Scratch::new();
        let (queue, chain) = (scratch.profile.queue(), scratch.profile.chain());
        queue.push(&task("a")).unwrap();
        let run = |session: &str| -> Result<()> {
            let Some(task) = queue.claim(TITLES)? else { return Ok(()) };
            let outcome = task.commit(|change| chain.link(change, "a", session));
            task.settle(&outcome)
        };

        _ = breakage.during(|| run("first try"));
        queue.retry_failed().unwrap();
        run("second try").unwrap();

        assert_eq!(chain.later("a").unwrap().len(), 1, "{breakage:?}");
        assert!(queue.list().unwrap().is_empty());
    });
}
