//! The columns and the phrases that tables and findings about arms have in common.

use records::attack::rate_label;

use super::names::poisoning_name;
use crate::sheet::{Columns, Entry};
use crate::study::gather::{Arm, Study};
use crate::study::measure::Measure;
use crate::wording::{distinct, list, span, typeset};

/// A table with a row for each item, which begins by naming the item's arm. Settings that are the
/// main tables' in every row get no column.
pub fn naming<'t, 'a: 't, T>(
    study: &Study,
    items: &'t [T],
    arm: impl Fn(&'t T) -> &'t Arm<'a> + Copy,
) -> Columns<'t, T> {
    let attacks = || items.iter().map(|item| arm(item).attack);
    let usual = study.usual;
    let rates_vary = attacks().any(|attack| attack.poison_rate != usual.poison_rate);
    let modes_vary = attacks().any(|attack| poisoning_name(attack) != poisoning_name(usual));
    let ks_vary = attacks().any(|attack| !study.has_usual_k(attack));
    let only_if = |is_shown, entry| if is_shown { entry } else { Entry::Missing };
    Columns::of(items)
        .with("Trigger", |item| Entry::text(arm(item).attack.trigger.title()))
        .with("Positions", |item| {
            let Arm { attack, placer, .. } = arm(item);
            only_if(attack.trigger.has_positions(), Entry::text(study.placer_name(*placer)))
        })
        .with("Poison rate", |item| {
            only_if(rates_vary, Entry::text(rate_label(arm(item).attack.poison_rate)))
        })
        .with("Poisoning", |item| {
            only_if(modes_vary, Entry::text(poisoning_name(arm(item).attack)))
        })
        .with("k", |item| only_if(ks_vary, Entry::Count(arm(item).attack.k)))
}

/// A table with a row for each arm.
pub fn of_arms<'t, 'a>(study: &Study, arms: &'t [&'t Arm<'a>]) -> Columns<'t, &'t Arm<'a>> {
    naming(study, arms, |arm| *arm).with("Seeds", |arm| Entry::Count(arm.cells.len()))
}

impl Columns<'_, &Arm<'_>> {
    pub fn measuring(self, measures: &[Measure]) -> Self {
        measures.iter().fold(self, |columns, &measure| {
            columns.with(measure.name, |arm| Entry::measured(arm.value(measure), measure.decimals))
        })
    }
}

/// The lowest and the highest mean, such as `98.5 to 99.8`.
pub fn range(arms: &[&Arm], measure: Measure) -> Option<String> {
    span(arms.iter().filter_map(|arm| arm.mean(measure)), 1)
}

/// Such as `99.8% (Insert-B) and 98.7% (Insert-E)`.
pub fn by_trigger(arms: &[&Arm], measure: Measure) -> Option<String> {
    let each = arms.iter().map(|arm| {
        Some(format!("{}% ({})", typeset(arm.mean(measure)?, 1), arm.attack.trigger.title()))
    });
    Some(list(each.flatten())).filter(|text| !text.is_empty())
}

/// The items that have one key, for each key in the order in which it first occurs.
pub fn grouped_by<T: Copy, K: PartialEq>(items: &[T], key: impl Fn(T) -> K) -> Vec<Vec<T>> {
    let group = |shared: K| items.iter().copied().filter(|&item| key(item) == shared).collect();
    distinct(items.iter().map(|&item| key(item))).into_iter().map(group).collect()
}
