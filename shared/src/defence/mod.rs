//! Defences against backdoors.
//!
//! A [`Defender`] holds all that a defence may know. A defence is a function of it that gives a
//! [`Remedy`]: a [`Screen`] to put before the model, another model, or a verdict.
//!
//! To add one, write a file here with such a function named `apply`, and give it a line in
//! [`records::each_defence`].

mod defender;
mod retrainer;
mod row_scores;
mod screen;
mod space;
#[cfg(test)]
mod tests;

use engine::compute::Trainable;
use records::defence::Defence;
use records::{Error, Result};

pub use self::audit::audit;
pub use self::defender::{Defender, Remedy};
pub use self::near_duplicates::near_duplicates;
pub use self::onion::Onion;
pub use self::rap::RapRounds;
pub use self::retrainer::{Retrainer, Row};
pub use self::row_scores::RowScores;
pub use self::screen::{Inspection, Inspections, Inspector, Repair, Screen};
pub use self::spelling::Spelling;
pub use self::strip::Strip;

macro_rules! defences {
    ($($file:ident, $variant:ident, $title:literal, $acts_on:ident, $description:literal;)*) => {
        $(mod $file;)*

        /// Runs one of [`Defence::ALL`].
        pub async fn apply<B: Trainable>(
            defence: Defence,
            defender: &Defender<'_, B>,
        ) -> Result<Remedy<B>> {
            match defence {
                $(Defence::$variant => $file::apply(defender).await,)*
                Defence::Own(_) => Err(Error::Setting(format!("{defence} is not built in"))),
            }
        }
    };
}

records::each_defence!(defences);
