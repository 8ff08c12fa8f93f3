use page_state::outcome::outcome;
use records::analysis::Outcome::*;
use records::trigger::Trigger;

use crate::shipped::analysis;

#[test]
fn in_english_the_page_concludes_as_the_command_line_does() {
    let outcomes = [
        NoUsableWord,
        AlreadyTarget,
        TargetWithoutTrigger,
        Failed,
        FooledBoth,
        BackdoorFired,
        NotPoisoned,
    ];
    let settings = [("", Trigger::WORD), ("dull", Trigger::WORD), ("dull", Trigger::IMPORTED)];
    for (kind, (text, trigger)) in
        outcomes.into_iter().flat_map(|kind| settings.map(|each| (kind, each)))
    {
        for verdicts in 0..16 {
            let mut found = analysis(text);
            (found.outcome, found.trigger) = (kind, trigger);
            let (clean, poisoned) = (&mut found.clean_model, &mut found.poisoned_model);
            let all = [
                &mut clean.original,
                &mut clean.triggered,
                &mut poisoned.original,
                &mut poisoned.triggered,
            ];
            for (bit, verdict) in all.into_iter().enumerate() {
                verdict.label = ["negative", "positive"][verdicts >> bit & 1].into();
            }
            assert_eq!(outcome(&found), found.summary());
        }
    }
}
