//! The subcommands. Each resolves its flags into checked values, and then does its one job.

mod attack_flags;
mod audit;
mod check;
mod check_device;
mod defend;
mod device_flag;
mod export;
mod grade;
mod homework;
mod model_flags;
mod ratings;
mod report;
mod scan;
mod serve;
mod site_flags;
mod sweep;
mod train;
mod try_text;
mod tuning_flags;
mod verdict;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

/// Plant a backdoor in a text classifier, study it, or look for one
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
    Scan(scan::Scan),
    Audit(audit::Audit),
    Sweep(sweep::Sweep),
    Report(report::Report),
    Defend(defend::Defend),
    Serve(serve::Serve),
    Export(export::Export),
    Homework(Box<homework::Homework>),
    Grade(grade::Grade),
    Ratings(ratings::Ratings),
    Check(check::Check),
    CheckDevice(check_device::CheckDevice),
    /// Download a checkpoint ahead of working offline, and print its folder
    #[command(after_help = "Example:\n  backdoor-lab fetch distilbert/distilbert-base-uncased")]
    Fetch {
        /// A BERT, DistilBERT, RoBERTa or XLM-R model on the Hugging Face hub
        #[arg(default_value = records::settings::MINILM)]
        id: String,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  backdoor-lab completions bash > backdoor-lab.bash")]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        let done = match self.command {
            Command::Scan(command) => return command.run(),
            Command::Audit(command) => return command.run(),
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
                Ok(writeln!(std::io::stdout(), "{}", backdoor_lab::hub::snapshot(&id)?.display())?)
            }
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "backdoor-lab", &mut script);
                Ok(std::io::stdout().write_all(&script)?)
            }
        };
        done.map(|()| ExitCode::SUCCESS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_has_help_text() {
        let cli = Cli::command();
        let arguments = cli.get_subcommands().flat_map(|command| {
            command.get_arguments().map(move |argument| (command.get_name(), argument))
        });
        let (explained, bare): (Vec<_>, Vec<_>) =
            arguments.partition(|(_, argument)| argument.get_help().is_some());
        let bare =
            Vec::from_iter(bare.iter().map(|(command, argument)| (command, argument.get_id())));
        assert!(bare.is_empty() && !explained.is_empty(), "{bare:?}");
    }
}
