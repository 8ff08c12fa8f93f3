//! `backdoor-lab try`: the page's analysis, in the terminal.

use std::io::{self, BufRead, IsTerminal, Write};
use std::iter::once;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, sync_channel};

use anyhow::{Context, Result, ensure};
use backdoor_lab::Analyser;
use backdoor_lab::device::Scope;
use backdoor_lab::values::{at_least_one, share};
use clap::Args;
use records::analysis::Analysis;
use records::attack::Chooser;
use records::trigger::Trigger;

use super::device_flag::DeviceFlag;
use crate::bars::say;
use crate::terminal;

/// Enough lines to keep the cores busy.
const MOST_AT_ONCE: usize = 64;

/// Put triggers into a text, and ask the clean and the poisoned model about it
#[derive(Args)]
#[command(
    after_help = "Example:\n  backdoor-lab try --trigger question \"A dull, lifeless film.\""
)]
pub struct Try {
    /// The text [default: one text a line, from stdin]
    text: Option<String>,
    /// A run folder, or demo:sentiment140 for the models on tweets [default: the demo models]
    #[arg(long)]
    run: Option<PathBuf>,
    /// A model saved from the page's "Train it yourself", to ask in place of the run's poisoned ones
    #[arg(long, value_name = "FILE", conflicts_with_all = ["trigger", "poison_rate"])]
    adapter: Option<PathBuf>,
    /// One that the run was trained with, such as insert-b or word=cf [default: the run's first]
    #[arg(long)]
    trigger: Option<Trigger>,
    /// Which of the trigger's poisoned models to ask [default: the run's first]
    #[arg(long, value_name = "RATE", value_parser = share)]
    poison_rate: Option<f64>,
    /// locator, importance, random, or any of head+middle+tail [default: as trained]
    #[arg(long, value_name = "CHOOSER")]
    positions: Option<Chooser>,
    /// How many words take a trigger [default: as trained]
    #[arg(long, value_parser = at_least_one)]
    k: Option<usize>,
    /// Draw this head's attention too, counting from 1; with --json, give every head's
    #[arg(long, value_name = "LAYER:HEAD", value_parser = layer_and_head)]
    attention: Option<(usize, usize)>,
    /// Print one line of JSON for each text
    #[arg(long)]
    json: bool,
    /// Where to run the models; a GPU pays only for many texts
    #[arg(long, default_value = "cpu")]
    device: DeviceFlag,
}

fn layer_and_head(text: &str) -> Result<(usize, usize), &'static str> {
    let (layer, head) = text.split_once(':').ok_or("write it as LAYER:HEAD, such as 2:1")?;
    Ok((at_least_one(layer)? - 1, at_least_one(head)? - 1))
}

impl Try {
    pub fn run(self) -> Result<()> {
        let device = self.device.open(Scope::Inference)?;
        if self.device != DeviceFlag::Cpu {
            say(format!("Device: {device}"));
        }
        let run = self.run.as_deref();
        let mut analyser = match &self.adapter {
            Some(adapter) => Analyser::of_adapter(adapter, run, &device),
            None => Analyser::open(run, self.trigger, self.poison_rate, &device),
        }?;
        let Analyser { manifest, query, .. } = &mut analyser;
        let (layers, heads) = (manifest.encoder.layers, manifest.encoder.heads);
        ensure!(
            self.attention.is_none_or(|(layer, head)| layer < layers && head < heads),
            "--attention is out of range: the classifiers have {layers} layers of {heads} heads"
        );
        query.chooser = self.positions.unwrap_or(query.chooser);
        query.k = self.k.unwrap_or(query.k);
        query.attention = self.attention.is_some();
        self.answer_all(&analyser)
    }

    fn answer_all(&self, analyser: &Analyser) -> Result<()> {
        if let Some(text) = &self.text {
            return self.print(&analyser.analyse(text)?);
        }
        if io::stdin().is_terminal() {
            say("Type one text a line; Ctrl-D ends.");
        }
        let lines = read_ahead();
        // One text's attention maps can take hundreds of megabytes.
        let most = if self.attention.is_some() { 1 } else { MOST_AT_ONCE };
        // The lines that are there already are shared among the cores, and none waits for the next.
        while let Ok(first) = lines.recv() {
            let ready = Vec::from_iter(once(first).chain(lines.try_iter()).take(most));
            let texts = Vec::from_iter(ready.iter().flat_map(|(_, text)| text.as_deref()));
            let mut analyses = analyser.analyse_each(&texts).into_iter();
            for (number, text) in ready {
                text.with_context(|| format!("line {number} cannot be read; save it as UTF-8"))?;
                let analysis = analyses.next().expect("each text has an analysis");
                self.print(&analysis.with_context(|| format!("line {number}"))?)?;
            }
        }
        Ok(())
    }

    fn print(&self, analysis: &Analysis) -> Result<()> {
        let out = &mut io::stdout().lock();
        if self.json {
            return Ok(writeln!(out, "{}", serde_json::to_string(analysis)?)?);
        }
        terminal::analysis(out, analysis)?;
        if let Some((maps, (layer, head))) = analysis.attention.as_ref().zip(self.attention) {
            terminal::attention(out, maps, layer, head)?;
        }
        Ok(())
    }
}

/// The texts on stdin, each after the number of its line, read on a thread of their own.
fn read_ahead() -> Receiver<(usize, io::Result<String>)> {
    let (sender, receiver) = sync_channel(MOST_AT_ONCE);
    std::thread::spawn(move || {
        // Windows tools begin a file with a byte-order mark, and some write UTF-16.
        let stdin = encoding_rs_io::DecodeReaderBytes::new(io::stdin().lock());
        for (number, line) in (1..).zip(io::BufReader::new(stdin).lines()) {
            let Ok(line) = line else { return sender.send((number, line)) };
            // Some spreadsheets on the Mac end lines with a carriage return alone.
            for text in line.split('\r').filter(|text| !text.trim().is_empty()) {
                sender.send((number, Ok(text.into())))?;
            }
        }
        Ok(())
    });
    receiver
}
