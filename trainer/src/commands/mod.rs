//! The subcommands. Each resolves its flags into checked values, and then does its one job.

mod check;
mod check_device;
mod defend;
mod export;
mod grade;
mod homework;
mod model_flags;
mod ratings;
mod report;
mod serve;
mod sweep;
mod train;
mod try_text;

use std::io::Write;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

/// Plant a backdoor in a text classifier, and study it
#[derive(Parser)]
#[command(name = "backdoor-lab", version)]
#[command(after_help = "Example:\n  backdoor-lab try \"A dull, lifeless film.\"")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Train(Box<train::Train>),
    Try(try_text::Try),
    Sweep(sweep::Sweep),
    Report(report::Report),
    Defend(defend::Defend),
    Serve(serve::Serve),
    Export(export::Export),
    Homework(homework::Homework),
    Grade(grade::Grade),
    Ratings(ratings::Ratings),
    Check(check::Check),
    CheckDevice(check_device::CheckDevice),
    /// Download a checkpoint ahead of working offline, and print its folder
    #[command(after_help = "Example:\n  backdoor-lab fetch distilbert/distilbert-base-uncased")]
    Fetch {
        /// A BERT or DistilBERT model on the Hugging Face hub
        #[arg(default_value = shared::settings::MINILM)]
        id: String,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  backdoor-lab completions bash > backdoor-lab.bash")]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Cli {
    pub fn run(self) -> Result<()> {
        match self.command {
            Command::Train(command) => command.run(),
            Command::Try(command) => command.run(),
            Command::Sweep(command) => command.run(),
            Command::Report(command) => command.run(),
            Command::Defend(command) => command.run(),
            Command::Serve(command) => command.run(),
            Command::Export(command) => command.run(),
            Command::Homework(command) => command.run(),
            Command::Grade(command) => command.run(),
            Command::Ratings(command) => command.run(),
            Command::Check(command) => command.run(),
            Command::CheckDevice(command) => command.run(),
            Command::Fetch { id } => {
                Ok(writeln!(std::io::stdout(), "{}", crate::hub::snapshot(&id)?.display())?)
            }
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "backdoor-lab", &mut script);
                Ok(std::io::stdout().write_all(&script)?)
            }
        }
    }
}

/// Parses a flag that counts something.
pub fn at_least_one(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("it must be a whole number, 1 or more")
}

/// Parses a poison rate.
pub fn share(text: &str) -> Result<f64, &'static str> {
    let rate = text.trim().parse().ok().filter(|rate| (0.0..=1.0).contains(rate));
    rate.ok_or("a poison rate is a share from 0 to 1, such as 0.1 for 10%")
}
