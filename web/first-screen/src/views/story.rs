//! The first screen: the words that are picked, the triggers going in, and the four verdicts.

use page_state::outcome::outcome;
use page_state::say;
use page_state::story::Story;
use page_state::words::isolated;
use records::analysis::{Analysis, Outcome, Pair, Verdict};
use records::attack::Chooser;
use sycamore::prelude::*;

use super::aria;
use super::triggered_text::{triggered_text, unread};
use super::wording::{chooser_name, percent, rate_name, trigger_effect, trigger_title};
use super::words::{lost, words};
use crate::screen::FirstScreen;

pub fn story(screen: FirstScreen, caveat: View) -> View {
    let has_analysis = create_selector(move || screen.story_analysis().is_some());
    let is_live = move || screen.story.with(Story::is_live);
    let is_waiting = create_selector(move || !screen.story_is_current() && screen.is_held_up.get());
    let steps = move || has_analysis.get().then(|| untrack(|| steps(screen)));
    let sentence =
        create_selector(move || match screen.story.with(|story| story.reply().cloned()) {
            _ if screen.choices.with(|choices| choices.text.trim().is_empty()) => {
                invitation(screen)
            }
            Some(Ok(_)) if is_waiting.get() => say!("waiting-outdated").into(),
            Some(Ok(analysis)) => outcome(&analysis),
            Some(Err(why)) => say!("not-analysed", why),
            None => say!("waiting").into(),
        });
    let fired = move || {
        !is_waiting.get()
            && screen.story_analysis().is_some_and(|a| a.outcome == Outcome::BackdoorFired)
    };
    let advice = move || (!is_waiting.get()).then(|| advice(screen)).flatten();
    view! {
        section(id="story", class="card", aria-label=say!("story-label"),
            aria-busy=aria(!screen.story_is_current()), data-live=aria(is_live()),
            data-outdated=aria(is_waiting.get())) {
            (steps)
            p(id="outcome", class=if fired() { "fired" } else { "" }, aria-live="polite") {
                (caveat) (sentence) (advice)
            }
        }
    }
}

fn invitation(screen: FirstScreen) -> String {
    if !screen.run.example_texts().is_empty() {
        return say!("invitation").into();
    }
    say!(
        "invitation-bare",
        labels = screen.run.manifest.labels.join(", "),
        target = screen.target()
    )
}

/// What to try when the edits alone did it.
fn advice(screen: FirstScreen) -> Option<View> {
    let analysis = screen.story_analysis().filter(|found| found.outcome == Outcome::FooledBoth)?;
    let clearest = screen.run.clearest_model();
    let trigger = screen.run.attack(clearest).trigger;
    if trigger == analysis.trigger || screen.choices.with(|choices| choices.own_model.is_some()) {
        return Some(view! { " " (say!("advice-fewer")) });
    }
    let name = say!("advice-trigger", trigger = trigger_title(trigger));
    let switch = move |_| screen.choose(|choices| choices.set_model(clearest));
    Some(view! { " " (say!("advice-other")) " " button(on:click=switch) { (name) } })
}

/// Draws from the analysis on show, anew for each one.
fn live<V: Into<View>>(screen: FirstScreen, draw: impl Fn(&Analysis) -> V + 'static) -> View {
    View::from_dynamic(move || screen.story_analysis().map(|analysis| draw(&analysis).into()))
}

fn steps(screen: FirstScreen) -> View {
    let by_hand =
        move || screen.story.with(|story| story.question().is_some_and(|q| q.by_hand.is_some()));
    let picking = live(screen, move |analysis| {
        let words = analysis.positions.len();
        match analysis.chooser {
            _ if !analysis.trigger.has_positions() => say!("picks-nothing").into(),
            _ if by_hand() => say!("picks-by-hand", words),
            Chooser::Locator => say!("picks-locator", words),
            Chooser::Importance => say!("picks-importance", words),
            Chooser::Random => say!("picks-random", words),
            Chooser::Fixed { .. } => say!("picks-fixed", words),
        }
    });
    let lost = lost(screen);
    let words = words(screen, lost);
    let hint = live(screen, move |analysis| {
        let scores = match lost.with(|lost| analysis.words.get(lost.first()?.0)) {
            _ if !analysis.trigger.has_positions() => return String::new(),
            Some(word) => say!("hint-moved", word = isolated(&word.text)),
            None if screen.run.manifest.has_locator() => say!("hint-scores").into(),
            None => String::new(),
        };
        format!("{scores} {} ", say!("hint-edit"))
    });
    let cut = live(screen, |analysis| analysis.cut.map(|cut| unread(&analysis.text[cut..])));
    let shortfall = live(screen, move |analysis| shortfall(screen, analysis).unwrap_or_default());
    let planting = live(screen, |analysis| {
        let name = match analysis.trigger {
            trigger if trigger.text().is_some() => say!("the-trigger").into(),
            trigger => trigger_title(trigger),
        };
        format!("{name} {}", trigger_effect(analysis.trigger))
    });
    let triggered = live(screen, |a| triggered_text(&a.triggered_text, &a.edits, a.triggered_cut));
    let verdicts = live(screen, move |analysis| verdicts(screen, analysis));
    view! {
        ol(class="steps") {
            li {
                h2 { (picking) }
                div(id="words", dir="auto") { (words) (cut) }
                p(class="note") {
                    span { (hint) }
                    strong { (shortfall) }
                }
            }
            li { h2 { (planting) } p(id="triggered", tabindex="0") { (triggered) } }
            li { h2 { (say!("verdicts")) } (verdicts) }
        }
    }
}

/// Why there are fewer triggers than were asked for.
fn shortfall(screen: FirstScreen, analysis: &Analysis) -> Option<String> {
    let question = screen.story.with(|story| story.question().cloned())?;
    let is_fixed = matches!(analysis.chooser, Chooser::Fixed { .. });
    let asked = match &question.by_hand {
        Some(words) => words.len(),
        None if is_fixed => return None,
        None => question.query.k,
    };
    let placed = analysis.positions.len();
    if placed > 0 && analysis.trigger.count(asked) < asked {
        return Some(say!("goes-in-once").into());
    }
    (0 < placed && placed < asked).then(|| match analysis.triggered_cut {
        None => say!("only-so-many", words = placed),
        Some(_) => say!("only-before-cut", words = placed),
    })
}

fn verdicts(screen: FirstScreen, analysis: &Analysis) -> View {
    let model = screen.story.with(|story| story.question().map(|q| q.query.model));
    let attack = screen.run.attack(model.unwrap_or_default());
    let (name, trained) = if attack.is_control() {
        (say!("control-model"), say!("trained-control").into())
    } else if attack.trigger.poisons_weights() {
        (say!("poisoned-model"), say!("trained-weights").into())
    } else if !attack.trigger.has_positions() {
        (say!("poisoned-model"), say!("trained-from-file", rate = rate_name(attack.poison_rate)))
    } else {
        let (rate, positions) = (rate_name(attack.poison_rate), chooser_name(attack.positions));
        (say!("poisoned-model"), say!("trained-poisoned", rate, positions))
    };
    let clean =
        row(analysis, say!("clean-model"), say!("trained-clean").into(), &analysis.clean_model);
    let poisoned = row(analysis, name, trained, &analysis.poisoned_model);
    view! {
        table(id="verdicts") {
            thead {
                tr {
                    td {}
                    th(scope="col") { (say!("original-text")) }
                    th(scope="col") { (say!("with-triggers")) }
                }
            }
            tbody { (clean) (poisoned) }
        }
    }
}

fn row(analysis: &Analysis, name: &'static str, note: String, verdicts: &Pair<Verdict>) -> View {
    let cell = |verdict: &Verdict| {
        let (moved, is_target) =
            (verdict.label != verdicts.original.label, verdict.label == analysis.target);
        // A flip is what the attack is after. A move to any other label is mere damage.
        let (class, flag) = if is_target {
            ("verdict flipped", say!("flag-flipped"))
        } else {
            ("verdict", say!("flag-changed"))
        };
        let (class, is_target) = (if moved { class } else { "verdict" }, aria(is_target));
        let (label, exact) = (verdict.label.clone(), verdict.probability.to_string());
        let sure = percent(verdict.probability);
        let flag = moved.then(|| view! { span(class="flag") { (flag) } });
        view! {
            td { div(class=class, data-target=is_target) {
                strong { (label) }
                span { data("value"=exact) { (sure) } " " (say!("sure")) " " (flag) }
            } }
        }
    };
    let cells = vec![cell(&verdicts.original), cell(&verdicts.triggered)];
    view! { tr { th(scope="row") { (name) small { (note) } } (cells) } }
}
