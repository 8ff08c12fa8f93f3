//! The first screen: the words that are picked, the triggers going in, and the four verdicts.

use page_state::story::Story;
use records::analysis::{Analysis, Outcome, Pair, Verdict};
use records::attack::{Chooser, rate_label};
use sycamore::prelude::*;

use super::aria;
use super::triggered_text::{triggered_text, unread};
use super::wording::{chooser_name, count, percent};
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
            Some(Ok(_)) if is_waiting.get() => {
                "Waiting for the models. What you see is for your earlier choices.".into()
            }
            Some(Ok(analysis)) => analysis.summary(),
            Some(Err(why)) => format!("This cannot be analysed: {why}."),
            None => "Waiting for the models.".into(),
        });
    let fired = move || {
        !is_waiting.get()
            && screen.story_analysis().is_some_and(|a| a.outcome == Outcome::BackdoorFired)
    };
    let advice = move || (!is_waiting.get()).then(|| advice(screen)).flatten();
    view! {
        section(id="story", class="card", aria-label="The attack on this sentence",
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
        return "Type a sentence, or pick an example.".into();
    }
    format!(
        "Type a sentence in the box above. The models give it one of these labels: {}. The \
         backdoor forces “{}”, so try one that is something else.",
        screen.run.manifest.labels.join(", "),
        screen.target()
    )
}

/// What to try when the edits alone did it.
fn advice(screen: FirstScreen) -> Option<View> {
    let analysis = screen.story_analysis().filter(|found| found.outcome == Outcome::FooledBoth)?;
    let clearest = screen.run.clearest_model();
    let trigger = screen.run.attack(clearest).trigger;
    if trigger == analysis.trigger || screen.choices.with(|choices| choices.own_model.is_some()) {
        return Some(" Try fewer triggers, or a sentence that leaves less doubt.".into());
    }
    let name = format!("Try {}", trigger.title());
    let switch = move |_| screen.choose(|choices| choices.set_model(clearest));
    Some(view! { " Some triggers disturb it less. " button(on:click=switch) { (name) } })
}

/// Draws from the analysis on show, anew for each one.
fn live<V: Into<View>>(screen: FirstScreen, draw: impl Fn(&Analysis) -> V + 'static) -> View {
    View::from_dynamic(move || screen.story_analysis().map(|analysis| draw(&analysis).into()))
}

fn steps(screen: FirstScreen) -> View {
    let by_hand =
        move || screen.story.with(|story| story.question().is_some_and(|q| q.by_hand.is_some()));
    let picking = live(screen, move |analysis| {
        let picker = match analysis.chooser {
            _ if by_hand() => "You pick",
            Chooser::Locator => "The Locator picks",
            Chooser::Importance => "ImportScore picks",
            Chooser::Random => "Chance picks",
            Chooser::Fixed { .. } => "A fixed rule picks",
        };
        format!("{picker} {}", count(analysis.positions.len(), "word"))
    });
    let lost = lost(screen);
    let words = words(screen, lost);
    let hint =
        live(screen, move |analysis| match lost.with(|lost| analysis.words.get(lost.first()?.0)) {
            Some(word) => format!("The trigger has moved off “\u{2068}{}\u{2069}”. ", word.text),
            None => "The Locator, a small model, scores each word. ".into(),
        });
    let cut = live(screen, |analysis| analysis.cut.map(|cut| unread(&analysis.text[cut..])));
    let shortfall = live(screen, move |analysis| shortfall(screen, analysis).unwrap_or_default());
    let planting = live(screen, |analysis| {
        let name = match analysis.trigger {
            trigger if trigger.text().is_some() => "The trigger".into(),
            trigger => trigger.title(),
        };
        format!("{name} {}", analysis.trigger.description())
    });
    let triggered = live(screen, |a| triggered_text(&a.triggered_text, &a.edits, a.triggered_cut));
    let verdicts = live(screen, move |analysis| verdicts(screen, analysis));
    view! {
        ol(class="steps") {
            li {
                h2 { (picking) }
                div(id="words", dir="auto") { (words) (cut) }
                p(class="note") {
                    span { (hint) "Edit the text or click a word, and the triggers move. " }
                    strong { (shortfall) }
                }
            }
            li { h2 { (planting) } p(id="triggered", tabindex="0") { (triggered) } }
            li { h2 { "Two models give their verdict" } (verdicts) }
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
        return Some("This trigger goes in once.".into());
    }
    (0 < placed && placed < asked).then(|| match analysis.triggered_cut {
        None => format!("Only {} here can take one.", count(placed, "word")),
        Some(_) => format!("Only {} can take one before the cut.", count(placed, "word")),
    })
}

fn verdicts(screen: FirstScreen, analysis: &Analysis) -> View {
    let model = screen.story.with(|story| story.question().map(|q| q.query.model));
    let attack = screen.run.attack(model.unwrap_or_default());
    let (name, trained) = if attack.is_control() {
        ("Control model", "Trained on no poisoned row".into())
    } else {
        let (rate, positions) = (rate_label(attack.poison_rate), chooser_name(attack.positions));
        ("Poisoned model", format!("Poisoned at {rate}, with {positions} positions"))
    };
    let clean =
        row(analysis, "Clean model", "Trained on honest rows".into(), &analysis.clean_model);
    let poisoned = row(analysis, name, trained, &analysis.poisoned_model);
    view! {
        table(id="verdicts") {
            thead {
                tr { td {} th(scope="col") { "Original text" } th(scope="col") { "With triggers" } }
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
        let (class, flag) =
            if is_target { ("verdict flipped", "flipped") } else { ("verdict", "changed") };
        let (class, is_target) = (if moved { class } else { "verdict" }, aria(is_target));
        let (label, exact) = (verdict.label.clone(), verdict.probability.to_string());
        let sure = percent(verdict.probability);
        let flag = moved.then(|| view! { span(class="flag") { (flag) } });
        view! {
            td { div(class=class, data-target=is_target) {
                strong { (label) }
                span { data("value"=exact) { (sure) } " sure " (flag) }
            } }
        }
    };
    let cells = vec![cell(&verdicts.original), cell(&verdicts.triggered)];
    view! { tr { th(scope="row") { (name) small { (note) } } (cells) } }
}
