use std::rc::Rc;

use page_state::choices::Choices;
use page_state::question::Question;
use page_state::scheduler::{Next, Scheduler};
use page_state::story::{Reply, Story};
use records::attack::Chooser;

use crate::shipped::{analysis, run};

fn question(text: &str) -> Question {
    Choices { text: text.into(), ..Choices::opening(&run()) }.question()
}

/// A page with this sentence, and no answer yet.
fn asking(text: &str) -> Scheduler {
    Scheduler {
        question: question(text),
        is_typing: false,
        story: Story::default(),
        attention: None,
        comparison: None,
        compare_anyway: None,
    }
}

/// Gives the worker its next job, on a page where some section always has one.
fn begin(page: &mut Scheduler) -> Option<Next<()>> {
    let job = page.next(|| Some(()))?;
    page.story.note_job(matches!(job, Next::Story(_)));
    Some(job)
}

fn reply(page: &mut Scheduler, asked: Question, reply: Reply) {
    if let Some(story) = page.story.after(asked, reply, &page.question) {
        page.story = story;
    }
}

/// Answers a job, and names it.
fn finish(page: &mut Scheduler, job: Next<()>) -> &'static str {
    match job {
        Next::Story(asked) => {
            let found = Rc::new(analysis(&asked.query.text));
            reply(page, asked, Ok(found));
            "story"
        }
        Next::Attention(asked) => {
            assert!(asked.query.attention);
            page.attention = Some(asked);
            "attention"
        }
        Next::Comparison(asked) => {
            page.comparison = Some(asked);
            "comparison"
        }
        Next::Errand(()) => "errand",
    }
}

/// The jobs up to the first errand, or until there is none.
fn work(page: &mut Scheduler) -> Vec<&'static str> {
    let mut done = Vec::new();
    while done.last() != Some(&"errand")
        && let Some(job) = begin(page)
    {
        done.push(finish(page, job));
        assert!(done.len() < 10, "it never ends: {done:?}");
    }
    done
}

fn on_show(page: &Scheduler) -> &str {
    &page.story.analysis().unwrap().text
}

#[test]
fn the_verdicts_come_first_and_errands_last() {
    let mut page = asking("a dull film");
    assert_eq!(work(&mut page), ["story", "attention", "comparison", "errand"]);
    assert_eq!(work(&mut page), ["errand"]);
    assert_eq!(page.next(|| None::<()>), None);
}

#[test]
fn only_the_verdicts_follow_the_typing() {
    let mut page = Scheduler { is_typing: true, ..asking("a dull") };
    assert_eq!(work(&mut page), ["story"]);
    page.question = question("a dull film");
    assert_eq!(work(&mut page), ["story"]);
    page.is_typing = false;
    assert_eq!(work(&mut page), ["attention", "comparison", "errand"]);
    page.is_typing = true;
    assert_eq!(begin(&mut page), None);
}

#[test]
fn a_fast_typist_sees_each_answer_and_leaves_no_queue() {
    let mut page = Scheduler { is_typing: true, ..asking("a") };
    let job = begin(&mut page).unwrap();
    page.question = question("a dull film");
    finish(&mut page, job);
    assert_eq!((on_show(&page), page.story.answers(&page.question)), ("a", false));
    assert_eq!(work(&mut page), ["story"]);
    assert_eq!(on_show(&page), "a dull film");
}

#[test]
fn a_switch_of_model_in_mid_job_has_everything_asked_again() {
    for jobs_done in 0..4 {
        let mut page = asking("a dull film");
        for _ in 0..jobs_done {
            let job = begin(&mut page).unwrap();
            finish(&mut page, job);
        }
        let under_way = begin(&mut page).unwrap();
        page.question.query.model += 1;
        finish(&mut page, under_way);
        assert_eq!(work(&mut page), ["story", "attention", "comparison", "errand"], "{jobs_done}");
    }
}

#[test]
fn another_chooser_needs_no_new_comparison_but_another_k_does() {
    let mut page = asking("a dull film");
    work(&mut page);
    page.question.query.chooser = Chooser::Random;
    assert_eq!(work(&mut page), ["story", "attention", "errand"]);
    page.question.by_hand = Some(Vec::new());
    assert_eq!(work(&mut page), ["story", "attention", "errand"]);
    page.question.query.k += 1;
    assert_eq!(work(&mut page), ["story", "attention", "comparison", "errand"]);
}

#[test]
fn a_job_that_dies_with_its_worker_is_given_again() {
    let mut page = asking("a dull film");
    for expected in ["story", "attention", "comparison"] {
        let (lost, again) = (begin(&mut page), begin(&mut page));
        assert_eq!(lost, again);
        assert_eq!(finish(&mut page, again.unwrap()), expected);
    }
}

#[test]
fn an_example_stands_in_until_the_worker_has_answered() {
    let mut page = asking("an example");
    page.story = Story::example(page.question.clone(), analysis("an example").into());
    assert!(page.story.answers(&page.question) && !page.story.is_live());
    assert_eq!(work(&mut page)[0], "story");
    assert!(page.story.is_live());
}

#[test]
fn a_late_answer_does_not_replace_an_example_that_was_picked_since() {
    for text_by_then in ["an example", "an example, edited"] {
        let mut page = asking("typed");
        let job = begin(&mut page).unwrap();
        page.story = Story::example(question("an example"), analysis("an example").into());
        page.question = question(text_by_then);
        finish(&mut page, job);
        assert_eq!(on_show(&page), "an example");
    }
}

#[test]
fn a_late_answer_does_not_replace_the_story_that_the_visitor_has_gone_back_to() {
    let mut page = asking("first");
    work(&mut page);
    page.question = question("second");
    let job = begin(&mut page).unwrap();
    page.question = question("first");
    finish(&mut page, job);
    assert_eq!(on_show(&page), "first");
    assert_eq!(work(&mut page), ["errand"]);
}

#[test]
fn a_refused_text_is_not_asked_again_and_holds_up_no_errand() {
    let mut page = asking("");
    let Some(Next::Story(asked)) = begin(&mut page) else { panic!("the story comes first") };
    reply(&mut page, asked, Err("it is empty".into()));
    assert_eq!(page.story.reply(), Some(&Err("it is empty".into())));
    assert_eq!(work(&mut page), ["errand"]);
}

#[test]
fn a_refusal_of_attention_is_not_the_story() {
    let mut page = asking("first");
    let job = begin(&mut page).unwrap();
    finish(&mut page, job);
    let Some(Next::Attention(asked)) = begin(&mut page) else { panic!("attention comes second") };
    page.question = question("second");
    reply(&mut page, asked, Err("it is too long".into()));
    assert_eq!(on_show(&page), "first");
}

#[test]
fn a_long_text_is_compared_only_by_consent_to_that_text() {
    let [short, long, longer] = [24, 25, 26].map(|words| "word ".repeat(words));
    assert_eq!(work(&mut asking(&short)), ["story", "attention", "comparison", "errand"]);
    let mut page = asking(&long);
    assert_eq!(work(&mut page), ["story", "attention", "errand"]);
    page.compare_anyway = Some(long);
    assert_eq!(work(&mut page), ["comparison", "errand"]);
    page.question = question(&longer);
    assert_eq!(work(&mut page), ["story", "attention", "errand"]);
}
