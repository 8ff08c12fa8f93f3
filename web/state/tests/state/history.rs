use page_state::history::keeps_choices;

#[test]
fn a_move_and_going_back_over_it_keep_the_choices() {
    assert!(keeps_choices(1.0, false, None, "/#homework"));
    assert!(keeps_choices(1.0, false, Some(1.0), "/#k=2"));
}

#[test]
fn a_link_with_choices_and_going_back_over_it_change_them() {
    assert!(!keeps_choices(1.0, false, None, "/#homework&k=2"));
    assert!(!keeps_choices(2.0, false, Some(1.0), "/"));
}

#[test]
fn a_move_out_of_the_lesson_leaves_its_choices_behind() {
    assert!(!keeps_choices(1.0, true, None, "/#homework"));
    assert!(keeps_choices(1.0, true, Some(1.0), "/#lesson=rate"));
}
