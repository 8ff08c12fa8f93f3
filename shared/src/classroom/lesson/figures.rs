//! The measured figures that the lesson's text quotes, such as `{asr insert-b 10%}`.

use records::attack::rate_label;
use records::manifest::Manifest;

pub fn fill(mut line: &str, manifest: &Manifest) -> Result<String, String> {
    let mut filled = String::new();
    while let Some((before, rest)) = line.split_once('{') {
        let (name, after) = rest.split_once('}').ok_or("a “{” is not closed on its line")?;
        filled.extend([before, &figure(name, manifest)?]);
        line = after;
    }
    Ok(filled + line)
}

fn figure(name: &str, Manifest { results, data, .. }: &Manifest) -> Result<String, String> {
    let percent = |figure: f64| Ok(format!("{figure:.1}%"));
    let locator = || results.test.locator.as_ref().ok_or("these models have no Locator");
    let unknown = || Err(format!("there is no figure {{{name}}}"));
    match Vec::from_iter(name.split_whitespace())[..] {
        ["accuracy"] => percent(results.test.clean_accuracy),
        ["locator"] => percent(locator()?.top1_in_top3),
        ["locator-by-chance"] => percent(locator()?.top1_in_top3_by_chance),
        ["training-rows"] => Ok(data.train_rows.to_string()),
        ["test-rows"] => Ok(data.test_rows.to_string()),
        [figure, trigger, rate] => {
            let model = results.test.attacks.iter().find(|model| {
                model.attack.trigger.to_string() == trigger
                    && rate_label(model.attack.poison_rate) == rate
            });
            let model = model.ok_or(format!("these models have no {trigger} at {rate}"))?;
            match figure {
                "asr" => percent(model.asr),
                "accuracy" => percent(model.accuracy),
                "clean-model-asr" => percent(model.clean_model_asr),
                "poisoned-rows" => Ok(model.attack.backdoor_rows(data.train_rows).to_string()),
                _ => unknown(),
            }
        }
        _ => unknown(),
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
        let filled = fill("{accuracy} with {poisoned-rows insert-b 1%} rows", &manifest);
        assert_eq!(filled.unwrap(), "12.3% with 5 rows");
        assert!(fill("{acuracy}", &manifest).is_err() && fill("{accuracy", &manifest).is_err());
    }

    /// The lesson marks one answer as right, and new models could make it wrong.
    #[test]
    fn the_shipped_answers_hold_for_the_shipped_models() {
        let manifest = demo();
        let read = |name| figure(name, &manifest).unwrap().trim_end_matches('%').parse().unwrap();
        let read: &dyn Fn(&'static str) -> f64 = &read;
        assert!((read("accuracy") - read("accuracy insert-b 10%")).abs() < 2.0);
        assert!(read("asr insert-b 10%") > 90.0 && read("clean-model-asr insert-b 10%") < 50.0);
        assert!(read("asr question 1%") > 50.0);
    }
}
