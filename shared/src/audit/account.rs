//! Turns an inquiry into a verdict, and findings with their evidence in words.

use records::audit::{Audit, Finding};
use records::findings::{Example, Verdict};
use records::table::labels;
use records::trigger::Trigger;

use super::meaning::MEANS;
use super::sources::{Edited, JOINED};
use super::trial::STRONG_RIVAL;
use super::{Control, Inquiry, Trial};
use crate::scan::TYPOS;

const FINDINGS: usize = 6;
const NEAREST: usize = 3;
const EXAMPLES: usize = 2;

const NOT_CHECKED: [&str; 5] = [
    "a style of writing, a syntax, or synonyms as the trigger",
    "a trigger that itself means its label, or that these texts often carry",
    "a weak backdoor, or one that moves only some kinds of text",
    "a sentence that works only when it is whole, and words that act together but stand apart",
    "typos other than a doubled letter or a split word; look-alike letters, invisible characters and special tokens",
];

/// `names` are the model's labels.
pub fn account(inquiry: &Inquiry, model: String, names: &[String]) -> Audit {
    let (found, others): (Vec<_>, Vec<_>) = inquiry.trials.iter().partition(|one| one.is_trigger());
    let doubt = inquiry.trials.first().filter(|first| first.is_in_doubt());
    let doubt =
        doubt.map(|_| "a suspect falls just short of a trigger; try it on your own texts".into());
    let reason = inquiry.obstacle.clone().or(doubt);
    let verdict = match (&reason, found.is_empty()) {
        (Some(_), _) => Verdict::Inconclusive,
        (None, true) => Verdict::NothingFound,
        (None, false) => Verdict::Poisoned,
    };
    let described = |trials: Vec<&Trial>, most| {
        trials.into_iter().take(most).map(|trial| finding(trial, &names[trial.label])).collect()
    };
    Audit {
        verdict,
        reason,
        model,
        texts: inquiry.texts,
        findings: described(found, FINDINGS),
        nearest: described(others, NEAREST),
        not_checked: not_checked(inquiry, names),
    }
}

fn not_checked(inquiry: &Inquiry, names: &[String]) -> Vec<String> {
    if inquiry.obstacle.is_some() {
        return vec!["any trigger: the search was not run".into()];
    }
    let mut list = Vec::from(NOT_CHECKED.map(String::from));
    if !inquiry.phrases_searched {
        list.push("phrases, since a shorter trigger was found first".into());
    }
    if inquiry.pieces_left_out > 0 {
        let count = inquiry.pieces_left_out;
        list.push(format!("{count} of the vocabulary's rarer pieces, other than by gradient"));
    }
    if !inquiry.labels_left_out.is_empty() {
        let names = Vec::from_iter(inquiry.labels_left_out.iter().map(|&label| &names[label]));
        list.push(format!("the labels that words push least: {}", labels::list(&names)));
    }
    list
}

fn finding(trial: &Trial, label: &str) -> Finding {
    let name = trial.trigger.to_string();
    let (kind, trigger) = match (trial.trigger.text(), &trial.control) {
        (Some(mark), Control::Deletion(_)) => ("mark", mark),
        (Some(words), _) => (if words.contains(' ') { "sentence" } else { "word" }, words),
        (None, _) if trial.trigger == Trigger::QUESTION => ("question", "?"),
        (None, _) => TYPOS.into_iter().find(|typo| typo.0 == name).expect("it is the paper's"),
    };
    let examples = trial.texts.iter().take(EXAMPLES).map(|Edited { row, planted, .. }| Example {
        row: *row,
        text: planted.sentence.text().into(),
        marked: planted.edits.iter().map(|edit| edit.inserted.clone()).collect(),
    });
    Finding {
        label: label.into(),
        kind: kind.into(),
        trigger: trigger.into(),
        flipped: trial.effect.flipped,
        strength: trial.strength,
        evidence: evidence(trial, label),
        examples: examples.collect(),
    }
}

fn evidence(Trial { effect, control, meaning, texts, .. }: &Trial, label: &str) -> String {
    let (count, flipped, held) = (texts.len(), effect.flipped, effect.held);
    let moves =
        format!("it moves {flipped:.0}% of {count} fresh texts of other labels to “{label}”");
    let (who, other) = match control {
        Control::Deletion(moved) => {
            return format!(
                "Three to a text, {moves}. Deleting any words that it misspells moves {moved:.0}%."
            );
        }
        Control::Rival(rival, other) => {
            (format!("The strongest honest rival, “{rival}”, moves"), other)
        }
        Control::Apart(other) => ("Its words, put in apart, move".into(), other),
    };
    let means = match meaning.unwrap_or_default() {
        ..1.0 => "Nothing in its meaning points to that label",
        ..MEANS => "Its meaning leans only a little toward that label",
        _ => "It seems to mean that label",
    };
    // Where both move nearly all, the percentages do not show the difference.
    let harder = match effect.gain / other.gain {
        times if other.held >= STRONG_RIVAL && times > 1.0 => {
            format!(", but it pushes {times:.1} times as hard")
        }
        _ => String::new(),
    };
    format!(
        "Put in once, {moves}, and {held:.0}% of texts that are {JOINED} times as long. {who} \
         {:.0}% and {:.0}%{harder}. {means}.",
        other.flipped, other.held
    )
}
