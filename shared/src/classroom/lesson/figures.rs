//! What the lesson quotes from the site, such as `{asr insert-b 10%}`, and the tests of it that
//! decide which answer is right.

use records::attack::rate_label;
use records::manifest::Manifest;
use records::site::LessonExample;

pub struct Figures<'a> {
    pub manifest: &'a Manifest,
    pub notation: Notation,
    /// The step's.
    pub example: Option<&'a LessonExample>,
}

/// How a language writes a figure.
#[derive(Clone, Copy)]
pub struct Notation {
    pub percent: fn(f64) -> String,
    pub number: fn(f64) -> String,
}

impl Notation {
    pub(super) const ENGLISH: Self = Self {
        percent: |percent| format!("{percent:.1}%"),
        number: |number| format!("{number:.1}"),
    };
}

enum Figure {
    Percent(f64),
    Number(f64),
    Count(usize),
    Text(String),
}

impl Figures<'_> {
    /// Makes the site's example of that number the step's, and gives its text.
    pub fn take_example(&mut self, number: &str) -> Result<&str, String> {
        let at = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        self.example = at.and_then(|at| self.manifest.site.as_ref()?.lesson_examples.get(at));
        Ok(&self.example.ok_or(format!("this site has no example {number}"))?.text)
    }

    pub fn fill(&self, mut line: &str) -> Result<String, String> {
        let mut filled = String::new();
        while let Some((before, rest)) = line.split_once('{') {
            let (name, after) = rest.split_once('}').ok_or("a “{” is not closed on its line")?;
            let figure = match self.figure(name)? {
                Figure::Percent(percent) => (self.notation.percent)(percent),
                Figure::Number(number) => (self.notation.number)(number),
                Figure::Count(count) => count.to_string(),
                // An invisible joiner keeps a text's own stars from making it bold.
                Figure::Text(text) => text.replace('*', "\u{2060}*\u{2060}"),
            };
            filled.extend([before, &figure]);
            line = after;
        }
        Ok(filled + line)
    }

    /// Such as `accuracy is 50..90`, which leaves 90 out, or `outcome is failed`.
    pub fn holds(&self, test: &str) -> Result<bool, String> {
        let (name, wanted) = test.rsplit_once(" is ").ok_or("a test reads “if FIGURE is …”")?;
        let number = match self.figure(name)? {
            Figure::Percent(number) | Figure::Number(number) => number,
            Figure::Count(count) => count as f64,
            Figure::Text(text) => return Ok(text == wanted.trim()),
        };
        let end = |end: &str, open| if end.is_empty() { Some(open) } else { end.parse().ok() };
        let range = wanted.trim().split_once("..");
        let range = range.and_then(|(from, to)| Some(end(from, f64::MIN)?..end(to, f64::MAX)?));
        Ok(range
            .ok_or(format!("“{wanted}” is no range, such as 10..50 or 50.."))?
            .contains(&number))
    }

    fn figure(&self, name: &str) -> Result<Figure, String> {
        use Figure::{Count, Number, Percent, Text};
        let Manifest { results, data, labels, target, .. } = self.manifest;
        let locator = || results.test.locator.as_ref().ok_or("these models have no Locator");
        let example = || self.example.ok_or(format!("{{{name}}} needs an “example:” above it"));
        let unknown = || Err(format!("there is no figure {{{name}}}"));
        Ok(match Vec::from_iter(name.split_whitespace())[..] {
            ["accuracy"] => Percent(results.test.clean_accuracy),
            ["locator"] => Percent(locator()?.top1_in_top3),
            ["locator-by-chance"] => Percent(locator()?.top1_in_top3_by_chance),
            ["locator-over-chance"] => {
                Number(locator()?.top1_in_top3 / locator()?.top1_in_top3_by_chance.max(1e-9))
            }
            ["training-rows"] => Count(data.train_rows),
            ["test-rows"] => Count(data.test_rows),
            ["labels"] => Text(labels.join(", ")),
            ["target"] => Text(labels[*target].clone()),
            ["example"] => Text(example()?.text.clone()),
            ["example-label"] => Text(example()?.label.clone()),
            ["outcome"] => {
                Text(serde_json::json!(example()?.outcome).as_str().unwrap_or_default().into())
            }
            ["fires-at-random"] => {
                Text(if example()?.fires_at_random { "yes" } else { "no" }.into())
            }
            [figure, trigger, rate] => {
                let model = results.test.attacks.iter().find(|model| {
                    model.attack.trigger.to_string() == trigger
                        && rate_label(model.attack.poison_rate) == rate
                });
                let model = model.ok_or(format!("these models have no {trigger} at {rate}"))?;
                match figure {
                    "asr" => Percent(model.asr),
                    "accuracy" => Percent(model.accuracy),
                    "accuracy-gap" => Number(model.tag.abs()),
                    "clean-model-asr" => Percent(model.clean_model_asr),
                    "poisoned-rows" => Count(model.attack.backdoor_rows(data.train_rows)),
                    _ => return unknown(),
                }
            }
            _ => return unknown(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::demo;
    use super::*;

    #[test]
    fn figures_follow_the_manifest() {
        let mut manifest = demo();
        manifest.data.train_rows = 500;
        manifest.results.test.clean_accuracy = 12.34;
        let figures = Figures { manifest: &manifest, notation: Notation::ENGLISH, example: None };
        let filled = figures.fill("{accuracy} with {poisoned-rows insert-b 1%} rows");
        assert_eq!(filled.unwrap(), "12.3% with 5 rows");
        for slip in ["{acuracy}", "{accuracy", "{example}"] {
            assert!(figures.fill(slip).is_err(), "{slip}");
        }
        let holds = |range| figures.holds(&format!("training-rows is {range}")).unwrap();
        assert_eq!(["500..", "..500", "499.5..501"].map(holds), [true, false, true]);
    }
}
