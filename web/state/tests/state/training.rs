use page_state::training::{State, Training};

const GO_ON: &str = "continue";

/// Whether the worker's answer to the request counts.
fn answer(training: &mut Training<&'static str>, request: &'static str) -> bool {
    training.note_answer_to(&request);
    !training.answer_is_stale()
}

fn running() -> Training<&'static str> {
    let mut training = Training::default();
    assert_eq!(training.next(GO_ON), None);
    training.start("train");
    assert!(answer(&mut training, "train"));
    assert_eq!(training.next(GO_ON), Some(GO_ON));
    training
}

#[test]
fn a_request_is_repeated_until_it_is_answered() {
    let mut training = Training::default();
    training.start("train");
    assert_eq!([training.next(GO_ON), training.next(GO_ON)], [Some("train"); 2]);
    assert!(answer(&mut training, "train"));
    assert_eq!(training.next(GO_ON), Some(GO_ON));
}

#[test]
fn a_pause_keeps_the_answer_under_way_and_asks_no_more() {
    let mut training = running();
    training.state = State::Paused;
    assert!(answer(&mut training, GO_ON));
    assert_eq!(training.next(GO_ON), None);
    training.state = State::Running;
    assert_eq!(training.next(GO_ON), Some(GO_ON));
}

#[test]
fn a_cancelled_run_drops_the_answer_under_way_and_tells_the_worker_once() {
    let mut training = running();
    training.cancel("cancel");
    assert!(!answer(&mut training, GO_ON));
    assert_eq!(training.next(GO_ON), Some("cancel"));
    assert!(!answer(&mut training, "cancel"));
    assert_eq!((training.state, training.next(GO_ON)), (State::Idle, None));
}

#[test]
fn a_new_run_takes_nothing_from_the_one_that_it_replaces() {
    for under_way in [GO_ON, "train", "cancel"] {
        let mut training = running();
        training.cancel("cancel");
        training.start("train another");
        assert!(!answer(&mut training, under_way), "{under_way}");
        assert_eq!(training.next(GO_ON), Some("train another"));
        assert!(answer(&mut training, "train another"));
    }
}
