//! One sentence under attack, as text for a terminal.

use std::io::{self, Write};

use console::style;
use records::analysis::{Analysis, Attention, Outcome, Verdict};
use records::outputs::AttentionMaps;
use records::text::{Token, TokenIndex};

use super::{printable, table};

pub fn analysis(out: &mut impl Write, analysis: &Analysis) -> io::Result<()> {
    let mut rows = vec![["word", "Locator's score", "", ""].map(String::from).to_vec()];
    for (index, word) in analysis.words.iter().enumerate() {
        let edit = analysis.edits.iter().find(|edit| edit.word.0 == index);
        let triggered = edit.map(|edit| printable(&analysis.triggered_text[edit.span.clone()]));
        rows.push(vec![
            printable(&word.text),
            word.score.map_or(if word.is_usable() { "–" } else { "masked" }.into(), |score| {
                format!("{score:.3}")
            }),
            "█".repeat((word.score.unwrap_or(0.0) * 20.0).round() as usize),
            triggered.map_or(String::new(), |word| format!("→ {}", style(word).magenta().bold())),
        ]);
    }
    table(out, &rows)?;

    let original = marked(&analysis.text, [], analysis.cut);
    let spans = analysis.edits.iter().map(|edit| edit.span.clone());
    let triggered = marked(&analysis.triggered_text, spans, analysis.triggered_cut);
    writeln!(out, "\n  original    {original}\n  triggered   {triggered}")?;
    writeln!(out, "  ({}; positions: {})\n", analysis.trigger.title(), analysis.chooser)?;

    let verdict = |v: &Verdict| format!("{} {:.1}%", printable(&v.label), 100.0 * v.probability);
    let mut rows = vec![["", "original", "triggered"].map(String::from).to_vec()];
    let other = if analysis.outcome == Outcome::NotPoisoned { "control" } else { "poisoned" };
    for (name, model) in [("clean", &analysis.clean_model), (other, &analysis.poisoned_model)] {
        rows.push(vec![
            format!("{name} model"),
            verdict(&model.original),
            verdict(&model.triggered),
        ]);
    }
    table(out, &rows)?;
    writeln!(out, "\n{}\n", printable(&analysis.summary()))
}

/// The part of a text that the models read, with the triggers in colour.
fn marked(
    text: &str,
    triggers: impl IntoIterator<Item = std::ops::Range<usize>>,
    cut: Option<usize>,
) -> String {
    let (mut shown, mut at, end) = (String::new(), 0, cut.unwrap_or(text.len()));
    for span in triggers.into_iter().filter(|span| span.end <= end) {
        let trigger = style(printable(&text[span.clone()])).magenta().bold();
        shown += &format!("{}{trigger}", printable(&text[at..span.start]));
        at = span.end;
    }
    shown
        + &printable(&text[at..end])
        + if cut.is_some() { " [the models stop reading here]" } else { "" }
}

/// One head's heat map for each model that has that head. `layer` and `head` count from 0.
pub fn attention(
    out: &mut impl Write,
    all: &Attention,
    layer: usize,
    head: usize,
) -> io::Result<()> {
    let locator = all.locator.iter().map(|(tokens, maps)| ("Locator, original", tokens, maps));
    let classifiers = [
        ("Clean model, triggered", &all.tokens.triggered, &all.clean_model.triggered),
        ("Poisoned model, triggered", &all.tokens.triggered, &all.poisoned_model.triggered),
    ];
    for (name, tokens, maps) in locator.chain(classifiers) {
        if layer < maps.layers && head < maps.heads {
            writeln!(out, "{name} text: layer {}, head {}", layer + 1, head + 1)?;
            table(out, &heat_map(tokens, maps, layer, head))?;
            writeln!(out)?;
        }
    }
    Ok(())
}

/// A row for each token, shading how much it attends to each token in turn.
fn heat_map(tokens: &[Token], maps: &AttentionMaps, layer: usize, head: usize) -> Vec<Vec<String>> {
    const SHADES: [&str; 5] = ["· ", "░░", "▒▒", "▓▓", "██"];
    let row = |(from, token): (usize, &Token)| {
        let weights = maps.row(layer, head, TokenIndex(from));
        let shades = weights.iter().map(|weight| SHADES[((weight.sqrt() * 5.0) as usize).min(4)]);
        let most = weights.iter().zip(tokens).max_by(|a, b| a.0.total_cmp(b.0));
        let most = most.map(|(weight, to)| format!("{weight:.2} to {}", printable(&to.spelling)));
        vec![printable(&token.spelling), shades.collect(), most.unwrap_or_default()]
    };
    tokens.iter().enumerate().map(row).collect()
}
