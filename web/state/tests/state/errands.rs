use page_state::errands::Errands;

fn errands() -> Errands<char> {
    let mut errands = Errands::default();
    "abc".chars().for_each(|section| errands.add(section));
    errands
}

/// Whose the next `jobs` are, while only the `busy` sections have any.
fn turns(errands: &mut Errands<char>, busy: &str, jobs: usize) -> String {
    let mut take_turn = || {
        let (turn, job) = errands.next(|&section| busy.contains(section).then_some(section))?;
        errands.begin(Some(turn));
        assert_eq!(errands.under_way(), Some(&job));
        Some(job)
    };
    (0..jobs).map_while(|_| take_turn()).collect()
}

#[test]
fn busy_sections_take_turns() {
    assert_eq!(turns(&mut errands(), "abc", 7), "abcabca");
    assert_eq!(turns(&mut errands(), "ac", 4), "acac");
    assert_eq!(turns(&mut errands(), "", 4), "");
}

#[test]
fn a_section_that_was_idle_does_not_wait_behind_a_long_task() {
    let mut errands = errands();
    assert_eq!(turns(&mut errands, "a", 3), "aaa");
    assert_eq!(turns(&mut errands, "ac", 3), "cac");
}

#[test]
fn a_job_for_the_sentence_is_no_sections_and_costs_none_its_turn() {
    let mut errands = errands();
    assert_eq!(turns(&mut errands, "abc", 1), "a");
    errands.begin(None);
    assert_eq!(errands.under_way(), None);
    assert_eq!(turns(&mut errands, "abc", 3), "bca");
}
